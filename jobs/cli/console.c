#include "jobs/cli/console.h"

#include "src/base/numeric.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };
static const double SECONDS_BETWEEN_LINES = 10;

static volatile sig_atomic_t stop_requested;

typedef struct {
    bool working;
    int terminal;     // where the bar goes; -1 for plain lines
    double last_line; // in seconds of the current work
} console;

// mpirun gives its ranks a pipe for standard error, and may hold back a line until it ends. So the
// bar goes straight to the terminal that mpirun itself has. Returns -1 if there is none.
static int open_terminal(void) {
    if (isatty(STDERR_FILENO))
        return dup(STDERR_FILENO);
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return -1;
    char launcher_stream[64];
    snprintf(launcher_stream, sizeof launcher_stream, "/proc/%d/fd/2", (int)getppid());
    struct stat kind;
    if (stat(launcher_stream, &kind) != 0 || !S_ISCHR(kind.st_mode))
        return -1;
    const int stream = open(launcher_stream, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (stream < 0 || isatty(stream))
        return stream;
    close(stream);
    return -1;
}

// A bar with the time left on a terminal, and an occasional plain line in a batch log.
static void show_progress(void *self, const gs_progress_report *report) {
    console *shown = self;
    if (!shown->working)
        *shown = (console){.terminal = open_terminal()};
    shown->working = report->done < report->total;
    const int64_t left = (int64_t)(report->seconds_left + 0.5);
    char how_far[192];
    snprintf(how_far, sizeof how_far, "%" PRId64 "/%" PRId64 ", %" PRId64 ":%02d left%s%s",
             report->done, report->total, left / 60, (int)(left % 60), *report->note ? ", " : "",
             report->note);
    if (shown->terminal >= 0 && shown->working) {
        const int filled = (int)(report->done * BAR_WIDTH / report->total);
        dprintf(shown->terminal, "\r\033[K%s [%-*.*s] %s", report->title, BAR_WIDTH, filled,
                "####################", how_far);
    } else if (shown->terminal >= 0) {
        dprintf(shown->terminal, "\r\033[K");
        close(shown->terminal);
    } else if (shown->working && report->seconds - shown->last_line >= SECONDS_BETWEEN_LINES) {
        shown->last_line = report->seconds;
        fprintf(stderr, "%s %s\n", report->title, how_far);
    }
}

// Warnings stand among the results, so that --quiet does not hide them.
static void print_line(void *self, gs_log_level level, const char *line) {
    (void)self;
    if (level == GS_WARNING)
        printf("Warning: %s\n\n", line);
    else
        fprintf(stderr, "%s\n", line);
}

void gs_console_complain(void *unused, const char *message) {
    (void)unused;
    fprintf(stderr, "gridsift: %s\n", message);
}

static bool should_stop(void *self) {
    (void)self;
    return stop_requested;
}

gs_listener gs_console_listener(void) {
    static console shown;
    return (gs_listener){&shown, print_line, show_progress, should_stop};
}

static void request_stop(int signal_number) {
    (void)signal_number;
    stop_requested = 1;
}

void gs_catch_stop_signals(void) {
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
