// An operation is one thing that users do, such as `train`: a table of options and a function. The
// command line and the library both run it through here, so they cannot differ. It prints nothing.
// Its figures go into one JSON object, and its lists into result tables.
#pragma once

#include "mpi/input/input.h"
#include "src/base/result_table.h"
#include "src/options/settings.h"

#include <jansson.h>

typedef struct gs_call gs_call;

typedef struct {
    const char *name;             // as the command line spells it
    unsigned groups;              // of shared options, beside those of every command
    const gs_option *own_options; // may be null; one of them hides a shared option of its name
    size_t own_size;
    gs_status (*run)(gs_call *call); // collective
} gs_operation;

#define GS_OPERATIONS(ROW)                                                                         \
    ROW(gs_simulate_operation)                                                                     \
    ROW(gs_ingest_operation)                                                                       \
    ROW(gs_inject_operation)                                                                       \
    ROW(gs_info_operation)                                                                         \
    ROW(gs_train_operation)                                                                        \
    ROW(gs_score_operation)                                                                        \
    ROW(gs_explain_operation)                                                                      \
    ROW(gs_backtest_operation)                                                                     \
    ROW(gs_anonymise_operation)                                                                    \
    ROW(gs_balance_operation)                                                                      \
    ROW(gs_evaluate_operation)                                                                     \
    ROW(gs_compare_operation)                                                                      \
    ROW(gs_tune_operation)                                                                         \
    ROW(gs_export_operation)                                                                       \
    ROW(gs_nilm_train_operation)                                                                   \
    ROW(gs_nilm_apply_operation)                                                                   \
    ROW(gs_nilm_evaluate_operation)                                                                \
    ROW(gs_nilm_compare_operation)

#define GS_DECLARE_OPERATION(operation) extern const gs_operation operation;
GS_OPERATIONS(GS_DECLARE_OPERATION)

// As the command line spells it. Null if there is none.
const gs_operation *gs_operation_named(const char *name);

enum { GS_MOST_RESULT_TABLES = 4 };

struct gs_call {
    const gs_operation *operation;
    gs_job *job;
    gs_pool *pool; // goes after the caller has read the results
    gs_input input;
    // The model to apply, if the operation takes one. Without a state, the name is a file to read.
    const char *model_name;
    const gs_state *model;
    // The caller will keep these, even if no option writes them.
    bool wants_model, wants_tables;

    // Set by gs_call_set_options.
    gs_options options;
    gs_settings typed; // the model options that the user gave, to lay over a preset
    void *own;         // the values of the operation's own options

    // Set by gs_call_run.
    json_t *result;
    gs_result_table tables[GS_MOST_RESULT_TABLES];
    int table_count;
    const gs_state *new_model;
    uint64_t checksum;          // of the new model, or else of the one that the library gave
    int64_t earlier_peak_bytes; // for operations that restart the count of peak memory
};

typedef struct {
    const char *title; // of its group
    const gs_option *option;
    unsigned group; // its bit; 0 for the operation's own
    void *values;   // null when only listing
} gs_offered_option;

// Not collective. The operation's own options, then the shared ones that it takes. `call` may be
// null.
gs_offered_option *gs_offered_options(gs_pool *pool, const gs_operation *operation, gs_call *call,
                                      int *count);
// Not collective. The value of an option that the operation offers; null if it has none.
const char *gs_call_option(gs_call *call, const char *name);

// Collective. Parses the options over those of their --settings file, and keeps pointers to them.
gs_status gs_call_set_options(gs_call *call, const gs_settings *given);
// Collective. Checks the outputs, and runs the operation.
gs_status gs_call_run(gs_call *call);
// Collective. Adds the options, the memory and the times, and writes --json.
gs_status gs_call_finish(gs_call *call);

// The rest is for operations, and collective.

gs_status gs_call_model(gs_call *call, const gs_state **model);
// Returns a table, and writes it if `path` is not null.
gs_status gs_call_add_table(gs_call *call, gs_result_table table, const char *path);
// The same for a new model.
gs_status gs_call_add_model(gs_call *call, const gs_state *model, uint64_t checksum,
                            const char *path);

// Rows for an operation's own table of options.
#define GS_OUTPUT_OPTION(offset, kind)                                                             \
    {                                                                                              \
        "output", GS_OUTPUT_PATH, offset, "FILE",                                                  \
            .help = "the file to write; it is replaced only once complete", .writes = (kind)       \
    }
#define GS_REPORT_OPTION(offset)                                                                   \
    {                                                                                              \
        "report", GS_OUTPUT_PATH, offset, "FILE",                                                  \
            .help = "also write a report: one HTML file that needs no network",                    \
            .writes = GS_WRITES_DOCUMENT                                                           \
    }
#define GS_VISIT_COST_OPTION(offset)                                                               \
    {                                                                                              \
        "visit-cost", GS_REAL, offset, "COST", NULL, 0, 1e15,                                      \
            "the cost of one visit, in the tariff's currency"                                      \
    }
#define GS_DRY_RUN_OPTION(offset)                                                                  \
    { "dry-run", GS_FLAG, offset, .help = "estimate the memory that each rank needs, and stop" }
