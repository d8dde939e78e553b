// Tells the job's listener how far a piece of work has come. Not collective.
#pragma once

#include "mpi/job/job.h"

typedef struct {
    const gs_job *job;
    const char *title;
    int64_t done_at_start, total;
    double started, last_shown;
} gs_progress;

gs_progress gs_progress_begin(const gs_job *job, const char *title, int64_t done);
// Cheap enough for every step: it reports at most ten times a second.
void gs_progress_show(gs_progress *progress, int64_t done, int64_t total, const char *note);
void gs_progress_end(gs_progress *progress);
