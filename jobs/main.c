#include "arguments.h"
#include "base/numeric.h"
#include "launch.h"
#include "outputs.h"
#include "result.h"

#include <string.h>

static const gs_command *const commands[] = {
    &gs_simulate_command,   &gs_ingest_command,        &gs_inject_command,
    &gs_info_command,       &gs_train_command,         &gs_score_command,
    &gs_evaluate_command,   &gs_compare_command,       &gs_tune_command,
    &gs_export_command,     &gs_bench_command,         &gs_nilm_train_command,
    &gs_nilm_apply_command, &gs_nilm_evaluate_command, &gs_nilm_compare_command,
};

static void print_overview(const gs_job *job) {
    gs_print(job,
             "Usage: [mpirun -n N | srun --mpi=pmix] gridsift COMMAND [ARGUMENT...]\n"
             "Finds electricity theft in smart-meter data, and splits load into appliances.\n");
    for (int i = 0; i < GS_COUNT(commands); i++)
        if (commands[i])
            gs_print(job, "  %-14s %s", commands[i]->name, commands[i]->summary);
    gs_print(job, "\ngridsift COMMAND --help lists a command's options.");
}

static gs_status run_command(const gs_command *command, int word_count, char **words,
                             gs_call *call) {
    GS_TRY(gs_parse_arguments(command, word_count, words, call));
    if (call->options.common.help) {
        gs_print_command_help(call->job, command);
        return GS_OK;
    }
    call->job->quiet = call->options.common.quiet;
    GS_TRY(gs_check_outputs(call, command));
    GS_TRY(command->run(call));
    return gs_result_finish(call, command);
}

static gs_status dispatch(int argc, char **argv, gs_call *call) {
    if (argc < 2)
        return GS_FAIL_USAGE(&call->job->error, "name a command; gridsift --help lists them");
    const int words = argc > 2 && !strcmp(argv[1], "nilm") ? 2 : 1;
    const char *last = argv[words],
               *name = words == 1 ? last : gs_format(call->pool, "nilm %s", last);
    for (int i = 0; i < GS_COUNT(commands); i++)
        if (commands[i] && !strcmp(commands[i]->name, name))
            return run_command(commands[i], argc - words, argv + words, call);
    if (!strcmp(last, "--version"))
        gs_print(call->job, "gridsift %s", GS_VERSION);
    else if (!strcmp(last, "--help") || !strcmp(last, "-h") || !strcmp(last, "help"))
        print_overview(call->job);
    else
        return GS_FAIL_USAGE(&call->job->error, "'%s' is not a command; gridsift --help lists them",
                             name);
    return GS_OK;
}

int main(int argc, char **argv) {
    gs_error refusal;
    if (gs_launch_check(&refusal) != GS_OK) {
        if (gs_launch_is_first_copy())
            fprintf(stderr, "gridsift: %s\n", refusal.message);
        return GS_FAILED;
    }
    gs_launch_prepare(argc, argv);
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
