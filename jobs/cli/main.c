#include "jobs/cli/arguments.h"
#include "jobs/cli/console.h"
#include "jobs/cli/launch.h"
#include "jobs/cli/manual.h"
#include "jobs/print/print.h"
#include "mpi/comm/abort.h"
#include "src/base/numeric.h"

#include <stdlib.h>
#include <string.h>

static void add_version(gs_text *text) {
    gs_text_add(text, "gridsift %s\n", GS_VERSION);
}

// What the program says about itself needs no MPI, so it also works on login nodes and in builds.
static bool describe_program(const char *word) {
    static const struct {
        const char *word;
        void (*write)(gs_text *text);
    } requests[] = {{"--help", gs_manual_overview},
                    {"-h", gs_manual_overview},
                    {"help", gs_manual_overview},
                    {"--version", add_version},
                    {"--man-page", gs_manual_man_page},
                    {"--markdown", gs_manual_markdown},
                    {"--bash-completion", gs_manual_bash_completion}};
    GS_SCRATCH(scratch);
    gs_text text = {.pool = scratch};
    for (int i = 0; i < GS_COUNT(requests); i++)
        if (!strcmp(requests[i].word, word))
            requests[i].write(&text);
    if (text.size && gs_launch_is_first_copy())
        fputs(text.bytes, stdout);
    return text.size;
}

static gs_status print_help(gs_call *call, const gs_command *command) {
    gs_text text = {.pool = call->pool};
    if (command)
        gs_manual_command(&text, command);
    else
        gs_manual_overview(&text);
    if (call->job->comm->rank == 0)
        fputs(text.bytes, stdout);
    return GS_OK;
}

// An output named - has standard output to itself, so the results then go to standard error.
static void print_results(const gs_command *command, gs_call *call) {
    static const char *const outputs[] = {"output", "suspects", "json", "report", "svg"};
    FILE *const results = stdout;
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *path = gs_call_option(call, outputs[i]);
        stdout = path && !strcmp(path, "-") ? stderr : stdout;
    }
    command->print(call);
    stdout = results;
}

static gs_status run_command(const gs_command *command, int word_count, char **words,
                             gs_call *call) {
    GS_TRY(gs_parse_arguments(command, word_count, words, call));
    if (call->options.common.help)
        return print_help(call, command);
    gs_job *job = call->job;
    if (call->options.long_run.checkpoint)
        gs_catch_stop_signals();
    GS_TRY(gs_call_run(call));
    if (job->comm->rank == 0 && command->print)
        print_results(command, call);
    GS_TRY(gs_call_finish(call));
    if (job->comm->rank == 0 && !job->quiet)
        gs_print_times(call->result);
    return gs_job_agree(
        job, ferror(stdout) ? GS_FAIL(&job->error, "cannot write the results to standard output")
                            : GS_OK);
}

static gs_status dispatch(int argc, char **argv, gs_call *call) {
    if (argc < 2)
        return GS_FAIL_USAGE(&call->job->error, "name a command; gridsift --help lists them");
    const int words = argc > 2 && !strcmp(argv[1], "nilm") ? 2 : 1;
    const char *last = argv[words],
               *name = words == 1 ? last : gs_format(call->pool, "nilm %s", last);
    for (int i = 0; i < gs_command_count; i++)
        if (!strcmp(gs_commands[i].operation->name, name))
            return run_command(&gs_commands[i], argc - words, argv + words, call);
    if (!strcmp(last, "--help"))
        return print_help(call, NULL);
    return GS_FAIL_USAGE(&call->job->error, "'%s' is not a command; gridsift --help lists them",
                         name);
}

int main(int argc, char **argv) {
    if (argc == 2 && describe_program(argv[1]))
        return GS_OK;
    gs_error refusal;
    if (gs_launch_check(&refusal) != GS_OK) {
        if (gs_launch_is_first_copy())
            gs_console_complain(NULL, refusal.message);
        return GS_FAILED;
    }
    gs_launch_prepare(argc, argv);
    gs_comm world = gs_comm_start(&argc, &argv);
    gs_abort_prepare(&world, gs_console_complain, NULL);
    json_set_alloc_funcs(gs_malloc, free);
    gs_job job = gs_job_begin(&world);
    job.listener = gs_console_listener();
    gs_call call = {.job = &job, .pool = gs_pool_create(NULL)};
    const gs_status status = dispatch(argc, argv, &call);
    if (status != GS_OK && world.rank == 0)
        gs_console_complain(NULL, job.error.message);
    gs_pool_destroy(call.pool);
    gs_comm_finish();
    return (int)status;
}
