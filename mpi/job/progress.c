#include "mpi/job/progress.h"

#include "src/base/numeric.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };
static const double BAR_SECONDS = 0.1, LOG_SECONDS = 10;

// mpirun gives its ranks a pipe for standard error, and may hold back a line until it ends. So the
// bar goes straight to the terminal that mpirun itself has. Returns -1 if there is none.
static int open_terminal(void) {
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return isatty(STDERR_FILENO) ? dup(STDERR_FILENO) : -1;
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

static bool is_silent(const gs_job *job) {
    return job->quiet || job->comm->rank != 0;
}

gs_progress gs_progress_begin(const gs_job *job, const char *title, int64_t done) {
    const double now = gs_now();
    return (gs_progress){.job = job,
                         .title = title,
                         .terminal = is_silent(job) ? -1 : open_terminal(),
                         .done_at_start = done,
                         .started = now,
                         .last_shown = now};
}

void gs_progress_show(gs_progress *progress, int64_t done, int64_t total, const char *note) {
    const double now = gs_now();
    const bool as_bar = progress->terminal >= 0;
    if (is_silent(progress->job) || total <= 0 ||
        now - progress->last_shown < (as_bar ? BAR_SECONDS : LOG_SECONDS))
        return;
    GS_SCRATCH(scratch);
    progress->last_shown = now;
    const double pace =
        (now - progress->started) / (double)gs_max(1, done - progress->done_at_start);
    const int64_t left = (int64_t)(pace * (double)gs_max(0, total - done) + 0.5);
    const char *part = progress->job->part;
    const char *what = part ? gs_format(scratch, "%s, %s", part, progress->title) : progress->title;
    const char *how_far =
        gs_format(scratch, "%" PRId64 "/%" PRId64 ", %" PRId64 ":%02d left%s%s", done, total,
                  left / 60, (int)(left % 60), *note ? ", " : "", note);
    const int filled = (int)gs_clamp(done * BAR_WIDTH / total, 0, BAR_WIDTH);
    if (as_bar)
        dprintf(progress->terminal, "\r\033[K%s [%-*.*s] %s", what, BAR_WIDTH, filled,
                "####################", how_far);
    else
        gs_say(progress->job, "%s %s", what, how_far);
}

void gs_progress_end(gs_progress *progress) {
    if (progress->terminal < 0)
        return;
    if (progress->last_shown > progress->started)
        dprintf(progress->terminal, "\r\033[K");
    close(progress->terminal);
    progress->terminal = -1;
}
