// A bar with the time left on a terminal; occasional plain lines in a batch log. Not collective.
#pragma once

#include "mpi/job/job.h"

typedef struct {
    const gs_job *job;
    const char *title;
    int terminal; // where the bar goes; -1 for plain lines
    int64_t done_at_start;
    double started, last_shown;
} gs_progress;

gs_progress gs_progress_begin(const gs_job *job, const char *title, int64_t done);
void gs_progress_show(gs_progress *progress, int64_t done, int64_t total, const char *note);
// Clears the bar.
void gs_progress_end(gs_progress *progress);
