// Trains every model of a split, calibrates them, and measures them on the meters they did not see.
#pragma once

#include "mpi/model/chain.h"
#include "mpi/model/split.h"
#include "mpi/stats/metrics.h"

typedef struct {
    int models;
    bool tested;         // false with --holdout 0
    bool calibrated;     // false if no meter was left to calibrate on
    bool is_chance;      // it cannot be told from chance, so it flags no one
    gs_metrics overall;  // of all test meters in one list, as users get it
    gs_metrics *metrics; // of each model
    // This rank's test meters with their probabilities: those of model k start at first[k].
    gs_scored *scored;
    int64_t *row; // of each in the set
    int64_t *first;
} gs_trial;

// Collective. Model k goes into item k of `folds`, where an interrupted call may have begun it.
// `shared` may be null; otherwise it keeps fitted features for other trials on the same input.
gs_status gs_trial_run(gs_job *job, gs_pool *pool, const gs_setup *setup, const gs_split *split,
                       gs_state *folds, gs_shared_features *shared, gs_trial *trial);
