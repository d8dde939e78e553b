// The functions of gridsift.h that make handles and run operations.
#include "mpi/api/cores.h"
#include "mpi/api/library_result.h"
#include "mpi/api/local_mpirun.h"
#include "mpi/api/predict.h"
#include "mpi/comm/abort.h"
#include "mpi/comm/launcher.h"
#include "mpi/files/duckdb.h"
#include "mpi/files/typed_table.h"
#include "mpi/store/file_identity.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

struct gridsift_session {
    gs_pool *pool;
    gs_comm *comm;
    gridsift_callbacks callbacks;
    gs_error error;
    gs_pool *table_pool;
    const gs_typed_table *tables;
    // Numbers are read and written with a point, whatever the host's locale. Only the calling
    // thread changes, and it has its own locale back in every callback.
    locale_t plain, of_host;
};

struct gridsift_input {
    gs_pool *pool;
    gs_input input;
};

struct gridsift_model {
    gs_pool *pool;
    const char *path; // null unless it was loaded
    const gs_state *state;
    uint64_t checksum;
};

const char *gridsift_version(void) {
    return GS_VERSION;
}

static void free_locale(void *locale) {
    freelocale(locale);
}

static gridsift_session *open_session(const int *fortran_communicator, bool world) {
    gs_duckdb_prepare();
    gs_pool *pool = gs_pool_create(NULL);
    gridsift_session *session = GS_NEW(pool, gridsift_session, 1);
    *session = (gridsift_session){.pool = pool,
                                  .comm = gs_comm_of_host(pool, fortran_communicator, world),
                                  .plain = newlocale(LC_ALL_MASK, "C", NULL)};
    gs_pool_defer(pool, free_locale, session->plain);
    if (session->comm)
        return session;
    gs_pool_destroy(pool);
    return NULL;
}

gridsift_session *gridsift_open(void) {
    return open_session(NULL, false);
}

gridsift_session *gridsift_open_world(void) {
    return open_session(NULL, true);
}

gridsift_session *gridsift_open_on(int fortran_communicator) {
    return open_session(&fortran_communicator, false);
}

void gridsift_close(gridsift_session *session) {
    gs_pool_destroy(session ? session->pool : NULL);
}

int gridsift_rank(const gridsift_session *session) {
    return session->comm->rank;
}

int gridsift_ranks(const gridsift_session *session) {
    return session->comm->size;
}

const char *gridsift_error(const gridsift_session *session) {
    return session ? session->error.message : "there is no session";
}

void gridsift_set_callbacks(gridsift_session *session, const gridsift_callbacks *callbacks) {
    session->callbacks = callbacks ? *callbacks : (gridsift_callbacks){0};
}

static void pass_log(void *self, gs_log_level level, const char *line) {
    const gridsift_session *session = self;
    uselocale(session->of_host);
    if (session->callbacks.log)
        session->callbacks.log(session->callbacks.user, (gridsift_level)level, line);
    uselocale(session->plain);
}

static void pass_fatal_message(void *self, const char *message) {
    pass_log(self, GS_FATAL, message);
}

static void pass_progress(void *self, const gs_progress_report *report) {
    const gridsift_session *session = self;
    uselocale(session->of_host);
    if (session->callbacks.progress)
        session->callbacks.progress(session->callbacks.user, report->title, report->done,
                                    report->total);
    uselocale(session->plain);
}

static bool ask_to_stop(void *self) {
    const gridsift_session *session = self;
    uselocale(session->of_host);
    const bool stop =
        session->callbacks.cancelled && session->callbacks.cancelled(session->callbacks.user);
    uselocale(session->plain);
    return stop;
}

static gridsift_input *new_input(void) {
    gs_pool *pool = gs_pool_create(NULL);
    gridsift_input *input = GS_NEW(pool, gridsift_input, 1);
    input->pool = pool;
    return input;
}

static const char *copy_text(gs_pool *pool, const char *text) {
    return text ? gs_format(pool, "%s", text) : "";
}

gridsift_input *gridsift_input_files(const char *const *paths, int count) {
    gridsift_input *input = new_input();
    const char **copies = GS_NEW(input->pool, const char *, count > 0 ? count : 0);
    for (int i = 0; i < count; i++)
        copies[input->input.path_count++] = copy_text(input->pool, paths[i]);
    input->input.paths = copies;
    return input;
}

static gridsift_input *array_input(gs_meter_arrays arrays) {
    gridsift_input *input = new_input();
    arrays.start = copy_text(input->pool, arrays.start);
    arrays.step = copy_text(input->pool, arrays.step);
    input->input.arrays = gs_copy(input->pool, &arrays, 1, sizeof arrays);
    return input;
}

gridsift_input *gridsift_input_readings(int64_t meters, int64_t steps, const char *const *ids,
                                        const float *kwh, const int8_t *labels, const char *start,
                                        const char *step) {
    return array_input((gs_meter_arrays){.meters = meters,
                                         .columns = steps,
                                         .ids = ids,
                                         .values = kwh,
                                         .labels = labels,
                                         .start = start,
                                         .step = step});
}

gridsift_input *gridsift_input_features(int64_t meters, int64_t features, const char *const *ids,
                                        const float *values, const int8_t *labels,
                                        const char *const *names) {
    return array_input((gs_meter_arrays){.meters = meters,
                                         .columns = features,
                                         .ids = ids,
                                         .values = values,
                                         .labels = labels,
                                         .names = names});
}

void gridsift_input_set_weights(gridsift_input *input, const float *weights) {
    if (input->input.arrays)
        ((gs_meter_arrays *)input->input.arrays)->weights = weights;
}

gridsift_status gridsift_add_table(gridsift_session *session, const char *name,
                                   struct ArrowArrayStream *stream, int is_share) {
    if (!session->table_pool)
        session->table_pool = gs_pool_create(session->pool);
    gs_typed_table *table;
    const gs_status own =
        gs_memory_table_open(session->table_pool, name, stream, &table, &session->error);
    const gs_status status = gs_agree(session->comm, own, &session->error);
    if (status != GS_OK)
        return (gridsift_status)status;
    if (!is_share && gs_any(session->comm, table->rows != gs_largest(session->comm, table->rows)))
        return (gridsift_status)GS_FAIL_USAGE(
            &session->error, "%s: the ranks have different tables; give each the whole of it",
            name);
    table->is_share = is_share && session->comm->size > 1;
    table->earlier = session->tables;
    session->tables = table;
    return GRIDSIFT_OK;
}

void gridsift_drop_tables(gridsift_session *session) {
    gs_pool_destroy(session->table_pool);
    session->table_pool = NULL;
    session->tables = NULL;
}

void gridsift_input_destroy(gridsift_input *input) {
    gs_pool_destroy(input ? input->pool : NULL);
}

// What a function of the header was given. A member that it does not take is null.
typedef struct {
    const gs_operation *operation;
    const gridsift_input *input;
    const gridsift_model *model;
    bool needs_input, needs_model;
    gridsift_options options;
    gridsift_model **new_model;
    gridsift_result **result;
    int *ranks; // if it is only asked how many to use
    double bytes;
} request;

static gs_status check_request(const request *asked, const gs_input *input, gs_error *error) {
    const char *name = asked->operation->name;
    if (asked->needs_model && !asked->model)
        return GS_FAIL_USAGE(error, "%s needs a model", name);
    if (asked->operation->groups & GS_HOUSES_OPTIONS && input->arrays)
        return GS_FAIL_USAGE(error, "%s needs the files of a house", name);
    if (asked->needs_input && !input->path_count && !input->arrays)
        return GS_FAIL_USAGE(error, "%s needs input", name);
    return GS_OK;
}

static gridsift_model *keep_model(const gs_call *call) {
    gs_pool *pool = gs_pool_create(NULL);
    gridsift_model *model = GS_NEW(pool, gridsift_model, 1);
    *model = (gridsift_model){.pool = pool,
                              .path = call->model_name ? copy_text(pool, call->model_name) : NULL,
                              .state = gs_state_copy(gs_state_create(pool), "", call->new_model),
                              .checksum = call->checksum};
    return model;
}

static gs_status run_call(const request *asked, gs_call *call) {
    gs_settings given = {.pool = call->pool};
    for (gridsift_options option = asked->options; option && *option; option++) {
        const gs_setting setting = gs_setting_of(call->pool, *option);
        gs_settings_add(&given, setting.name, setting.value);
    }
    GS_TRY(gs_job_agree(call->job, check_request(asked, &call->input, &call->job->error)));
    GS_TRY(gs_call_set_options(call, &given));
    if (asked->ranks)
        return gs_find_launcher().kind == GS_ALONE
                   ? gs_choose_ranks(call, asked->bytes, asked->ranks)
                   : GS_OK;
    GS_TRY(gs_call_run(call));
    GS_TRY(gs_call_finish(call));
    if (asked->new_model && call->new_model)
        *asked->new_model = keep_model(call);
    if (asked->result)
        *asked->result = gs_result_keep(call);
    return GS_OK;
}

static gridsift_status run(gridsift_session *session, request asked) {
    if (asked.new_model)
        *asked.new_model = NULL;
    if (asked.result)
        *asked.result = NULL;
    if (!session)
        return GRIDSIFT_USAGE;
    session->of_host = uselocale(session->plain);
    gs_abort_prepare(session->comm, pass_fatal_message, session);
    session->comm->seconds = 0;
    session->comm->bytes_sent = session->comm->collectives = 0;
    gs_job job = gs_job_begin(session->comm);
    job.listener = (gs_listener){session, pass_log, pass_progress, ask_to_stop};
    job.tables = session->tables;
    job.cancellable = gs_any(job.comm, session->callbacks.cancelled);
    gs_call call = {.operation = asked.operation,
                    .job = &job,
                    .pool = gs_pool_create(NULL),
                    .input = asked.input ? asked.input->input : (gs_input){0},
                    .wants_model = asked.new_model,
                    .wants_tables = asked.result};
    if (asked.model) {
        call.model = asked.model->state;
        call.model_name = asked.model->path ? asked.model->path : "the model";
        call.checksum = asked.model->checksum;
    }
    const gs_status status = run_call(&asked, &call);
    if (status != GS_OK)
        session->error = job.error;
    gs_pool_destroy(call.pool);
    gs_abort_prepare(NULL, NULL, NULL);
    uselocale(session->of_host);
    return (gridsift_status)status;
}

gridsift_status gridsift_simulate(gridsift_session *session, gridsift_options options,
                                  gridsift_result **result) {
    return run(session, (request){&gs_simulate_operation, .options = options, .result = result});
}

// An operation on input alone, one that makes a model, and one that applies a model.
#define READS(name)                                                                                \
    gridsift_status gridsift_##name(gridsift_session *session, const gridsift_input *input,        \
                                    gridsift_options options, gridsift_result **result) {          \
        return run(session, (request){&gs_##name##_operation, input, .needs_input = true,          \
                                      .options = options, .result = result});                      \
    }
#define LEARNS(name)                                                                               \
    gridsift_status gridsift_##name(gridsift_session *session, const gridsift_input *input,        \
                                    gridsift_options options, gridsift_model **model,              \
                                    gridsift_result **result) {                                    \
        return run(session, (request){&gs_##name##_operation, input, .needs_input = true,          \
                                      .options = options, .new_model = model, .result = result});  \
    }
#define APPLIES(name, input_is_needed)                                                             \
    gridsift_status gridsift_##name(gridsift_session *session, const gridsift_model *model,        \
                                    const gridsift_input *input, gridsift_options options,         \
                                    gridsift_result **result) {                                    \
        return run(session, (request){&gs_##name##_operation, input, model, input_is_needed,       \
                                      .needs_model = true, .options = options, .result = result}); \
    }

READS(ingest)
READS(inject)
READS(info)
LEARNS(train)
APPLIES(score, true)
APPLIES(evaluate, true)
APPLIES(explain, true)
APPLIES(predict, true)
READS(backtest)
READS(balance)
READS(compare)
LEARNS(tune)
APPLIES(export, false)
LEARNS(nilm_train)
APPLIES(nilm_apply, true)
APPLIES(nilm_evaluate, true)
READS(nilm_compare)

gridsift_status gridsift_anonymise(gridsift_session *session, const gridsift_model *model,
                                   gridsift_options options, gridsift_model **anonymous,
                                   gridsift_result **result) {
    return run(session, (request){&gs_anonymise_operation, .model = model, .needs_model = true,
                                  .options = options, .new_model = anonymous, .result = result});
}

gridsift_status gridsift_importances(gridsift_session *session, const gridsift_model *model,
                                     gridsift_options options, gridsift_result **result) {
    return run(session, (request){&gs_importances_operation, .model = model, .needs_model = true,
                                  .options = options, .result = result});
}

gridsift_status gridsift_choose_ranks(gridsift_session *session, const char *operation,
                                      const gridsift_input *input, double bytes,
                                      gridsift_options options, int *ranks) {
    const gs_operation *named = gs_operation_named(operation);
    *ranks = 1;
    named = !strcmp(operation, gs_predict_operation.name) ? &gs_predict_operation : named;
    return named ? run(session,
                       (request){named, input, .options = options, .ranks = ranks, .bytes = bytes})
                 : GRIDSIFT_OK;
}

gridsift_status gridsift_start_ranks(gridsift_session *session, int ranks, char **words,
                                     char **environment, int log, int *process) {
    GS_SCRATCH(scratch);
    const gs_relaunch launch = {words, gs_environment_for_mpirun(scratch, environment), ranks};
    return (gridsift_status)gs_start_mpirun(&launch, NULL, log, process, &session->error);
}

static gs_status load_model(gs_call *call) {
    gs_file_identity file;
    call->model_name = call->input.paths[0];
    GS_TRY(gs_call_model(call, &call->new_model));
    GS_TRY(gs_job_agree(call->job,
                        gs_identify_file(call->pool, call->model_name, &file, &call->job->error)));
    call->checksum = file.checksum;
    return GS_OK;
}

gridsift_status gridsift_model_load(gridsift_session *session, const char *path,
                                    gridsift_model **model) {
    static const gs_operation load = {.name = "loading", .run = load_model};
    const gridsift_input file = {.input = {&path, path != NULL}};
    return run(session, (request){&load, &file, .needs_input = true, .new_model = model});
}

static gs_status save_model(gs_call *call) {
    return gs_call_add_model(call, call->model, call->checksum, gs_call_option(call, "output"));
}

gridsift_status gridsift_model_save(gridsift_session *session, const gridsift_model *model,
                                    const char *path) {
    static const gs_option output[] = {GS_OUTPUT_OPTION(0, GS_WRITES_MODEL), {0}};
    static const gs_operation save = {.name = "saving",
                                      .own_options = output,
                                      .own_size = sizeof(const char *),
                                      .run = save_model};
    char option[sizeof "output=" + PATH_MAX];
    snprintf(option, sizeof option, "output=%s", path ? path : "");
    // Without its path, since a model may be saved where it was loaded from.
    const gridsift_model nameless = {.state = model ? model->state : NULL,
                                     .checksum = gridsift_model_checksum(model)};
    return run(session, (request){&save, .model = model ? &nameless : NULL, .needs_model = true,
                                  .options = GRIDSIFT_OPTIONS(option)});
}

uint64_t gridsift_model_checksum(const gridsift_model *model) {
    return model ? model->checksum : 0;
}

void gridsift_model_destroy(gridsift_model *model) {
    gs_pool_destroy(model ? model->pool : NULL);
}
