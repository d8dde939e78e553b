// Runs an operation, and adds what every result has: the ranks, the options, memory and times.
#include "mpi/api/outputs.h"
#include "mpi/api/result.h"
#include "mpi/files/result_csv.h"
#include "mpi/files/text_file.h"
#include "mpi/input/labels.h"
#include "mpi/store/state_file.h"
#include "src/base/numeric.h"
#include "src/base/peak_memory.h"
#include "src/options/value.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

enum { COMMUNICATION = GS_PHASES, TOTAL, TIMES };

static const char *const time_names[TIMES] = {
    [GS_PHASE_OTHER] = "other",        [GS_PHASE_READ] = "read",
    [GS_PHASE_FEATURES] = "features",  [GS_PHASE_FIT] = "fit",
    [GS_PHASE_SCORE] = "score",        [GS_PHASE_WRITE] = "write",
    [COMMUNICATION] = "communication", [TOTAL] = "total"};

gs_status gs_call_model(gs_call *call, const gs_state **model) {
    if (!call->model) {
        gs_state *read;
        GS_TRY(gs_state_read(call->job, call->pool, call->model_name, "model", &read));
        call->model = read;
    }
    *model = call->model;
    return GS_OK;
}

gs_status gs_call_add_table(gs_call *call, gs_result_table table, const char *path) {
    call->tables[call->table_count++] = table;
    return path ? gs_write_table(call->job, path, &table) : GS_OK;
}

gs_status gs_call_add_model(gs_call *call, const gs_state *model, uint64_t checksum,
                            const char *path) {
    call->new_model = model;
    call->checksum = checksum;
    gs_put_checksum(call->result, "checksum", checksum);
    return path ? gs_state_write(call->job, path, "model", model, checksum) : GS_OK;
}

static json_t *option_value(const gs_option *option, const char *text) {
    if (option->kind == GS_FLAG)
        return json_true();
    if (option->kind == GS_INT || option->kind == GS_REAL)
        return json_loads(text, JSON_DECODE_ANY, NULL);
    return json_string(text);
}

static json_t *options_in_force(gs_call *call) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, call->operation, call, &count);
    json_t *options = json_object();
    for (int i = 0; i < count; i++) {
        const gs_option *option = offered[i].option;
        const char *text = gs_option_text(scratch, option, offered[i].values);
        if (text)
            json_object_set_new(options, option->name, option_value(option, text));
    }
    return options;
}

// The slowest rank's time in each phase, and how many times the fastest rank's that is.
static void put_times(gs_job *job, json_t *result) {
    gs_enter_phase(job, job->phase);
    double most[TIMES], least[TIMES];
    memcpy(most, job->seconds, sizeof job->seconds);
    most[COMMUNICATION] = job->comm->seconds;
    most[TOTAL] = gs_now() - job->started;
    memcpy(least, most, sizeof most);
    gs_max_f64(job->comm, most, TIMES);
    gs_min_f64(job->comm, least, TIMES);
    // Both have the same keys. The times come last, for scripts that take a key's last line.
    json_t *ratios = gs_put_object(result, "imbalance");
    json_t *seconds = gs_put_object(result, "seconds");
    for (int i = GS_PHASE_READ; i < TIMES; i++) {
        gs_put_number(seconds, time_names[i], most[i]);
        if (least[i] > 0)
            gs_put_number(ratios, time_names[i], most[i] / least[i]);
    }
}

gs_status gs_call_finish(gs_call *call) {
    gs_job *job = call->job;
    json_object_set_new(call->result, "options", options_in_force(call));
    gs_put_count(call->result, "peak_rank_bytes",
                 gs_largest(job->comm, gs_max(gs_peak_memory(), call->earlier_peak_bytes)));
    int64_t traffic[] = {job->comm->bytes_sent, job->comm->collectives};
    gs_max_i64(job->comm, traffic, GS_COUNT(traffic));
    gs_put_count(call->result, "bytes_sent", traffic[0]);
    gs_put_count(call->result, "collectives", traffic[1]);
    put_times(job, call->result);
    if (!call->options.common.json)
        return GS_OK;
    gs_text text = {.pool = call->pool};
    if (job->comm->rank == 0)
        gs_text_add(&text, "%s\n", gs_json_text(call->pool, call->result));
    return gs_write_text(job, call->options.common.json, &text);
}

static void release_json(void *object) {
    json_decref(object);
}

static void restore_threads(void *count) {
    openblas_set_num_threads(*(int *)count);
}

gs_status gs_call_run(gs_call *call) {
    GS_SCRATCH(scratch);
    // Ranks fill the cores, and a threaded sum would depend on the thread count.
    gs_pool_defer(scratch, restore_threads,
                  gs_copy(scratch, &(int){openblas_get_num_threads()}, 1, sizeof(int)));
    openblas_set_num_threads(1);
    call->result = json_object();
    gs_pool_defer(call->pool, release_json, call->result);
    gs_put_count(call->result, "ranks", call->job->comm->size);
    call->job->quiet = call->options.common.quiet;
    call->job->cancellable &= !call->options.long_run.checkpoint;
    GS_TRY(gs_check_outputs(call));
    if (call->operation->groups & GS_INPUT_OPTIONS)
        GS_TRY(gs_labels_find_stored(call->job, call->pool, call->input.paths,
                                     call->input.path_count, &call->options.input));
    GS_TRY(call->operation->run(call));
    gs_protect_readings(call);
    return GS_OK;
}
