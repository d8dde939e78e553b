// Cross-validates the candidates of a grid, with groups of ranks working side by side.
#pragma once

#include "mpi/input/input.h"
#include "mpi/model/trial.h"
#include "mpi/study/candidates.h"

enum { GS_CURVE_POINTS = 20 };

// All doubles, since a checkpoint keeps it as one row of an array.
typedef struct {
    double metrics[GS_METRICS], spreads[GS_METRICS]; // the mean and deviation over the folds
    double seconds;
    // The classifier's round, training loss and validation loss, as the folds' mean; NaN if unused.
    double curve[GS_CURVE_POINTS][3];
} gs_finding;

typedef struct {
    const gs_candidates *candidates;
    gs_training_set_cache *sets; // on the job's own ranks
    int groups;                  // each of them reads the input for itself, so it must be files
    const gs_input *input;
} gs_search;

// Collective. One finding for each candidate, kept in `state`, where a stopped search has left
// some.
gs_status gs_search_run(gs_job *job, const gs_search *search, gs_state *state,
                        const gs_finding **findings);

// Collective. The split that tests a candidate on the meters that the search never saw.
gs_status gs_search_outer_split(gs_job *job, gs_pool *pool, const gs_training_set *set,
                                double holdout, gs_setup *setup, gs_split *split);
