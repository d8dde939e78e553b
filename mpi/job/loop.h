// The one loop that gives every learner progress, signals and checkpoints.
//
// A checkpoint is the job's whole state tree, in which each learner has a group. Resuming runs the
// job again from the top on that tree: a learner starts from whatever its group holds. The group
// must be the same on all ranks, so anything kept per row is recomputed on resuming.
#pragma once

#include "mpi/job/job.h"

typedef struct {
    int64_t done, total; // the loop ends when they meet; lower `total` to stop early
    char note[96];       // shown with the progress, such as "validation loss 0.251"
} gs_pace;

typedef struct {
    const char *title;
    void *self;
    // Collective. Does a little work, at best under a second, and advances `pace`.
    gs_status (*step)(gs_job *job, void *self, gs_pace *pace);
    // Collective. Brings the learner's group up to date; null if every step does so.
    void (*save)(gs_job *job, void *self);
} gs_learner;

// Returns GS_STOPPED if a signal came and the checkpoint is saved.
gs_status gs_run_learner(gs_job *job, const gs_learner *learner, gs_pace *pace);

// For work between learners: writes a checkpoint, or stops, if either is due.
gs_status gs_pause_point(gs_job *job);
