#include "arguments.h"
#include "base/numeric.h"
#include "result.h"
#include "store/output_file.h"

#include <stdlib.h>
#include <string.h>

static const gs_command *const commands[] = {
    &gs_simulate_command,   &gs_ingest_command,        &gs_inject_command,
    &gs_info_command,       &gs_train_command,         &gs_score_command,
    &gs_evaluate_command,   &gs_compare_command,       &gs_tune_command,
    &gs_export_command,     &gs_bench_command,         &gs_nilm_train_command,
    &gs_nilm_apply_command, &gs_nilm_evaluate_command, &gs_nilm_compare_command,
};

static gs_status run_command(const gs_command *command, int word_count, char **words,
                             gs_call *call) {
    gs_job *job = call->job;
    GS_TRY(gs_parse_arguments(command, word_count, words, call));
    if (call->options.common.help) {
        gs_print_command_help(job, command);
        return GS_OK;
    }
    job->quiet = call->options.common.quiet;
    if (call->options.output.path)
        GS_TRY(
            gs_output_check(job, call->options.output.path, call->arguments, call->argument_count));
    GS_TRY(command->run(call));
    return gs_result_finish(call, command);
}

static gs_status dispatch(int argc, char **argv, gs_call *call) {
    for (int i = 0; i < GS_COUNT(commands); i++)
        for (int words = 1; commands[i] && words < argc && words <= 2; words++)
            if (!strcmp(commands[i]->name,
                        words == 1 ? argv[1] : gs_format(call->pool, "%s %s", argv[1], argv[2])))
                return run_command(commands[i], argc - words, argv + words, call);
    return GS_FAIL_USAGE(&call->job->error, "unknown command");
}

int main(int argc, char **argv) {
    gs_comm world = gs_comm_start(&argc, &argv);
    gs_job job = gs_job_begin(&world, false);
    gs_call call = {.job = &job, .pool = gs_pool_create(NULL), .result = json_object()};
    const gs_status status = dispatch(argc, argv, &call);
    if (status != GS_OK && world.rank == 0)
        fprintf(stderr, "gridsift: %s\n", job.error.message);
    json_decref(call.result);
    gs_pool_destroy(call.pool);
    gs_comm_finish();
    return (int)status;
}
