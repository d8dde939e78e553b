#include "jobs/cli/arguments.h"
#include "jobs/cli/console.h"
#include "jobs/cli/launch.h"
#include "jobs/cli/manual.h"
#include "jobs/cli/rank_socket.h"
#include "jobs/cli/supervisor.h"
#include "jobs/print/print.h"
#include "mpi/api/cores.h"
#include "mpi/api/outputs.h"
#include "mpi/comm/abort.h"
#include "mpi/comm/launcher.h"
#include "mpi/files/duckdb.h"
#include "src/base/numeric.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    if (text.size && gs_find_launcher().place == 0)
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

// An output named - has standard output to itself, so warnings and results then go to standard
// error.
static gs_status run_and_print(const gs_command *command, gs_call *call) {
    FILE *const results = stdout;
    if (gs_writes_standard_output(call))
        stdout = stderr;
    const gs_status status = gs_call_run(call);
    if (status == GS_OK && call->job->comm->rank == 0 && command->print)
        command->print(call);
    stdout = results;
    return status;
}

static gs_status run_command(const gs_command *command, gs_call *call) {
    if (!command || call->options.common.help)
        return print_help(call, command);
    gs_job *job = call->job;
    GS_TRY(run_and_print(command, call));
    GS_TRY(gs_call_finish(call));
    if (job->comm->rank == 0 && !job->quiet)
        gs_print_times(call->result);
    return gs_job_agree(
        job, ferror(stdout) ? GS_FAIL(&job->error, "cannot write the results to standard output")
                            : GS_OK);
}

// Leaves the command null if the words ask for the list of commands.
static gs_status read_command(int argc, char **argv, gs_call *call, const gs_command **command) {
    if (argc < 2)
        return GS_FAIL_USAGE(&call->job->error, "name a command; gridsift --help lists them");
    const int words = argc > 2 && !strcmp(argv[1], "nilm") ? 2 : 1;
    const char *last = argv[words],
               *name = words == 1 ? last : gs_format(call->pool, "nilm %s", last);
    for (int i = 0; i < gs_command_count; i++)
        if (!strcmp(gs_commands[i].operation->name, name))
            return gs_parse_arguments(*command = &gs_commands[i], argc - words, argv + words, call);
    if (!strcmp(last, "--help") || !strcmp(last, "-h"))
        return GS_OK;
    if (!strcmp(name, "nilm"))
        return GS_FAIL_USAGE(&call->job->error, "nilm needs train, apply, evaluate or compare");
    return GS_FAIL_USAGE(&call->job->error, "'%s' is not a command; gridsift --help lists them",
                         name);
}

// Without a launcher, hands work that is large enough to ranks of its own. `exit_status` is theirs,
// and stays as it is if this process has to do the work.
static gs_status delegate(gs_call *call, gs_relaunch *relaunch, int *exit_status) {
    gs_job *job = call->job;
    job->quiet = call->options.common.quiet;
    if (call->options.long_run.checkpoint)
        gs_catch_stop_signals();
    if (job->comm->size > 1 || gs_find_launcher().kind != GS_ALONE)
        return GS_OK;
    GS_TRY(gs_choose_ranks(call, 0, &relaunch->ranks));
    if (relaunch->ranks > 1 && (*exit_status = gs_supervise(job, relaunch)) == GS_NOT_STARTED)
        gs_say(job, "using one core, since %d ranks could not be started: %s", relaunch->ranks,
               job->error.message);
    return GS_OK;
}

static int run_program(int argc, char **argv, gs_call *call, gs_relaunch *relaunch) {
    const gs_comm *world = call->job->comm;
    const gs_command *command = NULL;
    int delegated = GS_NOT_STARTED;
    gs_status status = gs_launch_check(world, &call->job->error);
    const bool speaks = status == GS_OK ? world->rank == 0 : gs_find_launcher().place == 0;
    if (status == GS_OK)
        status = read_command(argc, argv, call, &command);
    if (status == GS_OK && command && !call->options.common.help)
        status = delegate(call, relaunch, &delegated);
    if (delegated != GS_NOT_STARTED)
        return delegated;
    if (status == GS_OK)
        status = run_command(command, call);
    if (status != GS_OK && speaks)
        gs_console_complain(NULL, call->job->error.message);
    return (int)status;
}

// MPI_Abort would add a message of its own.
static void abort_under_supervisor(void *unused, const char *message) {
    gs_console_complain(unused, message);
    gs_rank_socket_report(GS_FAILED);
    _Exit(GS_FAILED);
}

int main(int argc, char **argv) {
    if (argc == 2 && describe_program(argv[1]))
        return GS_OK;
    gs_abort_prepare(NULL, gs_console_complain, NULL);
    gs_launch_prepare(argc, argv);
    gs_pool *pool = gs_pool_create(NULL);
    gs_relaunch relaunch = {.words = argv,
                            .is_this_program = true,
                            .environment = gs_environment_for_mpirun(pool, environ)};
    gs_duckdb_prepare();
    gs_comm world = gs_comm_start(&argc, &argv);
    const bool supervised = gs_has_supervisor();
    if (supervised) {
        gs_rank_socket_attach(world.size);
        gs_restore_words(argv);
    }
    gs_abort_prepare(&world, supervised ? abort_under_supervisor : gs_console_complain, NULL);
    json_set_alloc_funcs(gs_malloc, free);
    gs_job job = gs_job_begin(&world);
    job.listener = gs_console_listener();
    const int status = run_program(argc, argv, &(gs_call){.job = &job, .pool = pool}, &relaunch);
    gs_pool_destroy(pool);
    gs_comm_release(&world);
    gs_comm_finish();
    if (!supervised)
        return status;
    // At any other status, mpirun would kill the ranks that have not yet ended.
    gs_rank_socket_report((gs_status)status);
    return GS_OK;
}
