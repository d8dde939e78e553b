#include "jobs/bench/whole_commands.h"

#include "mpi/api/result.h"
#include "src/base/random.h"

#include <inttypes.h>

// Both lists hold NAME=VALUE items, joined by spaces. The values of `files` are names in the
// folder.
typedef struct {
    const gs_operation *operation;
    const char *settings, *files, *model;
} command;

static gs_status run(gs_job *job, gs_bench_work *work, command given) {
    GS_SCRATCH(scratch);
    gs_settings settings = {.pool = scratch}, files = {.pool = scratch};
    GS_TRY(gs_settings_add_list(&settings, given.settings, ' ', &job->error));
    GS_TRY(gs_settings_add_list(&files, given.files, ' ', &job->error));
    for (const gs_setting *file = files.items; file < files.items + files.count; file++)
        gs_settings_add(&settings, file->name, gs_bench_file(job, work, file->value));
    gs_settings_add(&settings, "seed",
                    gs_format(scratch, "%" PRId64, work->order->options->common.seed));
    // A job of its own, so that its notes and warnings stay out of the table.
    gs_job silent = gs_job_begin(job->comm);
    const char *readings = gs_bench_file(job, work, "meters.h5");
    gs_call call = {.operation = given.operation,
                    .job = &silent,
                    .pool = scratch,
                    .input = {&readings, given.operation != &gs_simulate_operation},
                    .model_name = given.model ? gs_bench_file(job, work, given.model) : NULL};
    gs_status status = gs_call_set_options(&call, &settings);
    if (status == GS_OK)
        status = gs_call_run(&call);
    job->error = silent.error;
    GS_TRY(status);
    json_object_del(call.result, "ranks");
    work->checksum = gs_hash_text(gs_json_text(scratch, call.result));
    return GS_OK;
}

gs_status gs_bench_write_utility(gs_job *job, gs_bench_work *work) {
    const char *size = gs_format(work->pool, "meters=%" PRId64 " days=%" PRId64,
                                 work->order->meters, work->workload->days);
    return run(
        job, work,
        (command){&gs_simulate_operation, size,
                  "output=meters.h5 areas=areas.csv supply=supply.csv inspections=visits.csv"});
}

static const char *with_method(const gs_bench_work *work, const char *settings) {
    return gs_format(work->pool, "method=%s %s %s", work->workload->method,
                     work->workload->settings, settings);
}

gs_status gs_bench_write_utility_and_model(gs_job *job, gs_bench_work *work) {
    GS_TRY(gs_bench_write_utility(job, work));
    return run(job, work,
               (command){&gs_train_operation, with_method(work, "holdout=0.2"), "output=model.h5"});
}

gs_status gs_bench_backtest(gs_job *job, gs_bench_work *work) {
    return run(job, work,
               (command){&gs_backtest_operation, with_method(work, "start=2015-01-01 every=1y"),
                         "labels=visits.csv"});
}

gs_status gs_bench_explain(gs_job *job, gs_bench_work *work) {
    return run(job, work, (command){&gs_explain_operation, "meter=M000000001", NULL, "model.h5"});
}

gs_status gs_bench_balance(gs_job *job, gs_bench_work *work) {
    return run(job, work,
               (command){&gs_balance_operation, NULL,
                         "areas=areas.csv supply=supply.csv output=losses.csv"});
}
