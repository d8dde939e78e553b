#include "comm/progress.h"

#include "base/numeric.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };
static const double BAR_SECONDS = 0.1, LOG_SECONDS = 10;

// mpirun gives its ranks a pipe for standard error, so there we look at what mpirun itself has.
static bool shown_on_terminal(void) {
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return isatty(STDERR_FILENO);
    char launcher_stream[64];
    snprintf(launcher_stream, sizeof launcher_stream, "/proc/%d/fd/2", (int)getppid());
    struct stat kind;
    if (stat(launcher_stream, &kind) != 0 || !S_ISCHR(kind.st_mode))
        return false;
    const int stream = open(launcher_stream, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (stream < 0)
        return false;
    const bool terminal = isatty(stream);
    close(stream);
    return terminal;
}

static bool is_silent(const gs_job *job) {
    return job->quiet || job->comm->rank != 0;
}

gs_progress gs_progress_begin(const gs_job *job, const char *title, int64_t done) {
    const double now = gs_now();
    return (gs_progress){.job = job,
                         .title = title,
                         .on_terminal = !is_silent(job) && shown_on_terminal(),
                         .done_at_start = done,
                         .started = now,
                         .last_shown = now};
}

void gs_progress_show(gs_progress *progress, int64_t done, int64_t total, const char *note) {
    const double now = gs_now();
    if (is_silent(progress->job) || total <= 0 ||
        now - progress->last_shown < (progress->on_terminal ? BAR_SECONDS : LOG_SECONDS))
        return;
    progress->last_shown = now;
    const double pace =
        (now - progress->started) / (double)gs_max(1, done - progress->done_at_start);
    const int64_t left = (int64_t)(pace * (double)gs_max(0, total - done) + 0.5);
    const char *part = progress->job->part;
    fprintf(stderr, "%s%s%s%s ", progress->on_terminal ? "\r\033[K" : "", part ? part : "",
            part ? ", " : "", progress->title);
    if (progress->on_terminal) {
        const int filled = (int)gs_clamp(done * BAR_WIDTH / total, 0, BAR_WIDTH);
        fprintf(stderr, "[%-*.*s] ", BAR_WIDTH, filled, "####################");
        progress->bar_drawn = true;
    }
    fprintf(stderr, "%" PRId64 "/%" PRId64 ", %" PRId64 ":%02d left%s%s%s", done, total, left / 60,
            (int)(left % 60), *note ? ", " : "", note, progress->on_terminal ? "" : "\n");
}

void gs_progress_end(gs_progress *progress) {
    if (progress->bar_drawn)
        fputs("\r\033[K", stderr);
    progress->bar_drawn = false;
}
