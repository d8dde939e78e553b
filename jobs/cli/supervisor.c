#include "jobs/cli/supervisor.h"

#include "jobs/cli/console.h"
#include "jobs/cli/rank_socket.h"
#include "src/base/numeric.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAP_MILLISECONDS = 20, BY_SIGNAL = 128, SECONDS_TO_START = 60 };

typedef struct {
    gs_pool *pool;
    pid_t mpirun, *ranks;
    int *sockets, attached;
    int log;       // what mpirun printed
    int end_state; // of mpirun, as waitpid gives it
} started_ranks;

static volatile sig_atomic_t suspension_requested;

static void request_suspension(int signal_number) {
    (void)signal_number;
    suspension_requested = 1;
}

static bool has_ended(started_ranks *started) {
    return waitpid(started->mpirun, &started->end_state, WNOHANG) != 0;
}

static void signal_ranks(const started_ranks *started, int signal_number) {
    for (int i = 0; i < started->attached; i++)
        kill(started->ranks[i], signal_number);
}

// The first line with a word in it, since Open MPI frames its messages with dashes.
static const char *complaint_of_mpirun(const started_ranks *started) {
    enum { LONGEST = 2000 };
    char *text = GS_NEW(started->pool, char, LONGEST + 1);
    if (pread(started->log, text, LONGEST, 0) > 0)
        while (*text && !isalpha((unsigned char)*text) && *text != '/')
            text++;
    text[strcspn(text, "\n")] = 0;
    return *text ? text : "mpirun gave no reason";
}

// A rank attaches once its MPI has started, so a launch that fails has done no work.
static gs_status start_ranks(started_ranks *started, const gs_relaunch *relaunch, gs_error *error) {
    char *variable;
    const int listener = gs_rank_socket_listen(started->pool, relaunch->ranks, &variable);
    if (listener < 0 || started->log < 0)
        return GS_FAIL(error, "%s", strerror(errno));
    GS_TRY(gs_start_mpirun(relaunch, variable, started->log, &started->mpirun, error));
    for (const double deadline = gs_now() + SECONDS_TO_START;
         started->attached < relaunch->ranks;) {
        const int next = started->attached;
        if (poll(&(struct pollfd){listener, POLLIN}, 1, NAP_MILLISECONDS) > 0) {
            started->sockets[next] =
                gs_rank_socket_accept(started->pool, listener, &started->ranks[next]);
            started->attached += started->sockets[next] >= 0;
        }
        if (has_ended(started))
            return GS_FAIL(error, "%s", complaint_of_mpirun(started));
        if (gs_now() > deadline) {
            kill(started->mpirun, SIGINT);
            return GS_FAIL(error, "mpirun took over %d seconds", SECONDS_TO_START);
        }
    }
    return GS_OK;
}

// Signals that end this process need no relay, since the kernel then kills the ranks.
static void relay_signals_until_end(const gs_job *job, started_ranks *started) {
    for (bool told = false; !has_ended(started); poll(NULL, 0, NAP_MILLISECONDS)) {
        if (!told && (told = gs_stop_requested(job)))
            signal_ranks(started, SIGUSR1);
        if (suspension_requested) {
            suspension_requested = 0;
            signal_ranks(started, SIGSTOP);
            raise(SIGSTOP);
            signal_ranks(started, SIGCONT);
        }
    }
}

static int exit_status(const started_ranks *started) {
    int reported = -1;
    for (int i = 0; i < started->attached; i++) {
        // If mpirun itself was killed, its ranks may still be running.
        const bool ready = poll(&(struct pollfd){started->sockets[i], POLLIN}, 1, 0) > 0;
        reported =
            (int)gs_max(reported, ready ? gs_rank_socket_read_status(started->sockets[i]) : -1);
    }
    if (reported >= 0)
        return reported;
    const int code = WIFEXITED(started->end_state) ? WEXITSTATUS(started->end_state) : 0;
    if (code == BY_SIGNAL + SIGPIPE)
        return code;
    gs_console_complain(NULL, gs_format(started->pool, "a rank died: %s",
                                        code > BY_SIGNAL ? strsignal(code - BY_SIGNAL)
                                                         : complaint_of_mpirun(started)));
    return code > BY_SIGNAL ? code : GS_FAILED;
}

int gs_supervise(gs_job *job, const gs_relaunch *relaunch) {
    GS_SCRATCH(scratch);
    started_ranks started = {
        .pool = scratch,
        .ranks = GS_NEW(scratch, pid_t, relaunch->ranks),
        .sockets = GS_NEW(scratch, int, relaunch->ranks),
        .log = gs_pool_own_descriptor(scratch, memfd_create("mpirun", MFD_CLOEXEC))};
    // A caller that ignores this signal would leave no exit status to wait for.
    signal(SIGCHLD, SIG_DFL);
    if (start_ranks(&started, relaunch, &job->error) != GS_OK)
        return GS_NOT_STARTED;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = request_suspension}, NULL);
    gs_say(job, "using %d cores; --ranks sets another number", relaunch->ranks);
    for (int i = 0; i < started.attached; i++)
        gs_rank_socket_lend_streams(scratch, started.sockets[i]);
    relay_signals_until_end(job, &started);
    return exit_status(&started);
}
