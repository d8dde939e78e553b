#include "mpi/job/progress.h"

#include "src/base/numeric.h"

#include <stdio.h>

static const double SECONDS_BETWEEN_REPORTS = 0.1;

gs_progress gs_progress_begin(const gs_job *job, const char *title, int64_t done) {
    const double now = gs_now();
    return (gs_progress){
        .job = job, .title = title, .done_at_start = done, .started = now, .last_shown = now};
}

static void report(gs_progress *progress, int64_t done, const char *note) {
    const gs_job *job = progress->job;
    // Reports depend on the clock, so they allocate nothing: a run's allocations then repeat.
    char title[256];
    snprintf(title, sizeof title, "%s%s%s", job->part ? job->part : "", job->part ? ", " : "",
             progress->title);
    progress->last_shown = gs_now();
    const double seconds = progress->last_shown - progress->started;
    const double pace = seconds / (double)gs_max(1, done - progress->done_at_start);
    const gs_progress_report state = {.title = title,
                                      .note = note,
                                      .done = done,
                                      .total = progress->total,
                                      .seconds = seconds,
                                      .seconds_left = pace * (double)(progress->total - done)};
    job->listener.progress(job->listener.self, &state);
}

void gs_progress_show(gs_progress *progress, int64_t done, int64_t total, const char *note) {
    const gs_job *job = progress->job;
    if (job->quiet || job->comm->rank || !job->listener.progress || done >= total ||
        gs_now() - progress->last_shown < SECONDS_BETWEEN_REPORTS)
        return;
    progress->total = total;
    report(progress, done, note);
}

void gs_progress_end(gs_progress *progress) {
    if (progress->total)
        report(progress, progress->total, "");
    progress->total = 0;
}
