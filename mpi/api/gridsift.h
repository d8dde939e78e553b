// libgridsift: finds electricity theft in smart-meter data, and splits a house's load into
// appliances. docs/library.md has an example, and docs/commands.md lists the options.
//
// - A function that takes a session and returns a status is collective: all ranks of the session
//   call it with the same options, and all get the same status and message.
// - The library prints nothing, and bad input or a failed read only ever gives a status. It does
//   end the process if memory runs out, or if a disk fails while it writes an HDF5 file.
// - Use it from one thread at a time.
// - Every function whose name ends in _destroy or _close accepts null.
#ifndef GRIDSIFT_H
#define GRIDSIFT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The values are the program's exit statuses.
typedef enum {
    GRIDSIFT_OK = 0,
    GRIDSIFT_FAILED = 1, // bad input, or a failure
    GRIDSIFT_USAGE = 2,  // a wrong option or argument
    GRIDSIFT_STOPPED = 75
} gridsift_status;

typedef struct gridsift_session gridsift_session;
typedef struct gridsift_input gridsift_input;
typedef struct gridsift_model gridsift_model;
typedef struct gridsift_result gridsift_result;
typedef struct gridsift_table gridsift_table;

// Such as "0.2.0".
const char *gridsift_version(void);

// Sessions

// A session of this process alone. It starts MPI if the host has not, and then also ends it at
// exit. Null if MPI has already ended.
gridsift_session *gridsift_open(void);
// Collective. A session on a copy of the communicator whose MPI_Comm_c2f is given, which lets this
// header do without mpi.h. Null unless MPI is running and the communicator is not MPI_COMM_NULL.
gridsift_session *gridsift_open_on(int fortran_communicator);
// Collective. A session of all the processes that mpirun or srun started, for a host that has no
// MPI of its own. Otherwise like gridsift_open.
gridsift_session *gridsift_open_world(void);
// Collective.
void gridsift_close(gridsift_session *session);
// This process's place in the session, from 0, and the number of its processes.
int gridsift_rank(const gridsift_session *session);
int gridsift_ranks(const gridsift_session *session);
// The message of the last call that failed. It lasts until the next call on the session.
const char *gridsift_error(const gridsift_session *session);

// A fatal message is the last thing before the process ends.
typedef enum { GRIDSIFT_NOTE, GRIDSIFT_WARNING, GRIDSIFT_FATAL } gridsift_level;

// Any of the functions may be null. None of them may call the library.
typedef struct {
    void *user; // is passed to each
    // On rank 0, but for a fatal message. The option `quiet` turns notes and progress off.
    void (*log)(void *user, gridsift_level level, const char *line);
    // On rank 0, at most ten times a second. A piece of work ends with `done` equal to `total`.
    void (*progress)(void *user, const char *title, int64_t done, int64_t total);
    // On any rank, between steps of work. If it is not 0, the call ends with GRIDSIFT_STOPPED,
    // after saving a checkpoint if the option `checkpoint` names one.
    int (*cancelled)(void *user);
} gridsift_callbacks;

// Keeps a copy.
void gridsift_set_callbacks(gridsift_session *session, const gridsift_callbacks *callbacks);

// Options are texts of the form "name=value", as on the command line but without the dashes. A flag
// needs no value. The list ends in a null pointer, and may itself be null.
typedef const char *const *gridsift_options;
#define GRIDSIFT_OPTIONS(...) ((const char *const[]){__VA_ARGS__, 0})

// Input. It is checked when a call reads it.

// Files or folders, as the command line takes them. Every rank gives the same paths.
gridsift_input *gridsift_input_files(const char *const *paths, int count);
// Readings in memory: kwh[meters][steps], with NaN where one is missing. Each rank gives its own
// meters, which may be none. `start` is the time of step 0, such as "2014-01-01", and `step` is
// such as "30min", "1d" or "1mo". A label is 1 for a thief, 0 for an honest meter and -1 for
// unknown; `labels` may be null. The arrays are not copied or changed, and must outlive the input.
gridsift_input *gridsift_input_readings(int64_t meters, int64_t steps, const char *const *ids,
                                        const float *kwh, const int8_t *labels, const char *start,
                                        const char *step);
// The same for a ready table of named features. Without `ids`, rows are named after their content.
gridsift_input *gridsift_input_features(int64_t meters, int64_t features, const char *const *ids,
                                        const float *values, const int8_t *labels,
                                        const char *const *names);
// How much each of those rows counts in training, from 0 up. The array must outlive the input.
void gridsift_input_set_weights(gridsift_input *input, const float *weights);
void gridsift_input_destroy(gridsift_input *input);

// Takes over a table from Arrow's C stream interface, without copying it. The session's calls then
// read it wherever `name` stands for a path, as input or in an option such as `labels`. Each rank
// gives the whole table or, if `is_share` is not 0, its own rows.
struct ArrowArrayStream;
gridsift_status gridsift_add_table(gridsift_session *session, const char *name,
                                   struct ArrowArrayStream *stream, int is_share);
// Releases all that were added, as closing the session does.
void gridsift_drop_tables(gridsift_session *session);

// Operations. Each is the command of that name, with its options. Options such as `output` and
// `report` write files just as they do there, but only simulate, ingest and inject need one.
// `result` and a new `model` may be null if they are not wanted. On failure they are set to null.

gridsift_status gridsift_simulate(gridsift_session *session, gridsift_options options,
                                  gridsift_result **result);
gridsift_status gridsift_ingest(gridsift_session *session, const gridsift_input *input,
                                gridsift_options options, gridsift_result **result);
gridsift_status gridsift_inject(gridsift_session *session, const gridsift_input *input,
                                gridsift_options options, gridsift_result **result);
gridsift_status gridsift_info(gridsift_session *session, const gridsift_input *input,
                              gridsift_options options, gridsift_result **result);
gridsift_status gridsift_train(gridsift_session *session, const gridsift_input *input,
                               gridsift_options options, gridsift_model **model,
                               gridsift_result **result);
// Its result has the table "suspects".
gridsift_status gridsift_score(gridsift_session *session, const gridsift_model *model,
                               const gridsift_input *input, gridsift_options options,
                               gridsift_result **result);
gridsift_status gridsift_evaluate(gridsift_session *session, const gridsift_model *model,
                                  const gridsift_input *input, gridsift_options options,
                                  gridsift_result **result);
gridsift_status gridsift_explain(gridsift_session *session, const gridsift_model *model,
                                 const gridsift_input *input, gridsift_options options,
                                 gridsift_result **result);
// For gridsift_input_features: the table "probabilities", with this rank's rows in their order.
gridsift_status gridsift_predict(gridsift_session *session, const gridsift_model *model,
                                 const gridsift_input *input, gridsift_options options,
                                 gridsift_result **result);
// Its result's object "importances" has each feature's share of what the trees' splits gained.
gridsift_status gridsift_importances(gridsift_session *session, const gridsift_model *model,
                                     gridsift_options options, gridsift_result **result);
// Its result has the table "rounds".
gridsift_status gridsift_backtest(gridsift_session *session, const gridsift_input *input,
                                  gridsift_options options, gridsift_result **result);
gridsift_status gridsift_anonymise(gridsift_session *session, const gridsift_model *model,
                                   gridsift_options options, gridsift_model **anonymous,
                                   gridsift_result **result);
// Its result has the tables "losses" and "suspects".
gridsift_status gridsift_balance(gridsift_session *session, const gridsift_input *input,
                                 gridsift_options options, gridsift_result **result);
// Its result has the table "methods".
gridsift_status gridsift_compare(gridsift_session *session, const gridsift_input *input,
                                 gridsift_options options, gridsift_result **result);
gridsift_status gridsift_tune(gridsift_session *session, const gridsift_input *input,
                              gridsift_options options, gridsift_model **model,
                              gridsift_result **result);
// Its result has the table "features" or "contributions". For XGBoost's format, `input` is null.
gridsift_status gridsift_export(gridsift_session *session, const gridsift_model *model,
                                const gridsift_input *input, gridsift_options options,
                                gridsift_result **result);
// The input of these four is files.
gridsift_status gridsift_nilm_train(gridsift_session *session, const gridsift_input *input,
                                    gridsift_options options, gridsift_model **model,
                                    gridsift_result **result);
// Its result has the tables "power" and "daily". For many houses, each rank has the rows of its
// own, and only if no option names a file for them.
gridsift_status gridsift_nilm_apply(gridsift_session *session, const gridsift_model *model,
                                    const gridsift_input *input, gridsift_options options,
                                    gridsift_result **result);
gridsift_status gridsift_nilm_evaluate(gridsift_session *session, const gridsift_model *model,
                                       const gridsift_input *input, gridsift_options options,
                                       gridsift_result **result);
gridsift_status gridsift_nilm_compare(gridsift_session *session, const gridsift_input *input,
                                      gridsift_options options, gridsift_result **result);

// For a host that no launcher started, and that wants to use all cores as the command line does.

// How many ranks an operation such as "train" should get: the option `ranks`, or else as many as
// the process may use and the input keeps busy. `bytes` is the size of the input that is in no
// file.
gridsift_status gridsift_choose_ranks(gridsift_session *session, const char *operation,
                                      const gridsift_input *input, double bytes,
                                      gridsift_options options, int *ranks);
// Starts mpirun, which runs `words` as so many ranks on this machine; they call
// gridsift_open_world. Both lists end in a null pointer, and the environment is as it was before
// MPI started. All that they print goes to the descriptor `log`. The caller waits for the process.
gridsift_status gridsift_start_ranks(gridsift_session *session, int ranks, char **words,
                                     char **environment, int log, int *process);

// Models. Each rank has its own whole copy, which serves in any session.

gridsift_status gridsift_model_load(gridsift_session *session, const char *path,
                                    gridsift_model **model);
gridsift_status gridsift_model_save(gridsift_session *session, const gridsift_model *model,
                                    const char *path);
// Of what it learned. The command line prints it as 16 hexadecimal digits.
uint64_t gridsift_model_checksum(const gridsift_model *model);
void gridsift_model_destroy(gridsift_model *model);

// Results. All that these functions return lasts as long as the result.

// The object that the option `json` writes.
const char *gridsift_result_json(const gridsift_result *result);
// One of its numbers, by keys joined with dots, such as "metrics.auc". NaN if there is none.
double gridsift_result_number(const gridsift_result *result, const char *path);
// Null if it has no table of that name.
const gridsift_table *gridsift_result_table(const gridsift_result *result, const char *name);
// Tables count from 0. Null past the last.
const char *gridsift_result_table_name(const gridsift_result *result, int table);
void gridsift_result_destroy(gridsift_result *result);

// A table has the columns of the command's CSV file. Each rank holds a run of its rows, and the
// runs are in rank order.
int64_t gridsift_table_rows(const gridsift_table *table);
int64_t gridsift_table_columns(const gridsift_table *table);
// Columns count from 0. Null past the last.
const char *gridsift_table_column_name(const gridsift_table *table, int64_t column);
// A column of numbers, with NaN in empty cells. Null if there is none of that name.
const double *gridsift_table_numbers(const gridsift_table *table, const char *name);
// Whether a column of numbers holds counts, ranks or flags.
int gridsift_table_is_whole(const gridsift_table *table, const char *name);
// A column of UTF-8 texts, with "" in empty cells. Null if there is none of that name.
const char *const *gridsift_table_texts(const gridsift_table *table, const char *name);

#ifdef __cplusplus
}
#endif
#endif
