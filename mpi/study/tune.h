// Chooses options by cross-validation, and tests the choice on meters that played no part in it.
#pragma once

#include "mpi/model/fit.h"
#include "mpi/study/search.h"

typedef struct {
    const gs_candidates *candidates;
    const gs_input *input;
    gs_metric metric; // what the best candidate is best at
    int64_t groups;   // of ranks that work side by side; may be GS_UNSET
    bool refit;       // train the best candidate on all meters, as `train` would
} gs_tuning_plan;

typedef struct {
    const gs_finding *findings; // of each candidate
    int best;                   // the first, among equals
    gs_trial test;              // of the best one, unless the candidates hold nothing out
    gs_fit fit;                 // if the plan asks for it
} gs_tuning;

// Collective. `sets` has loaded the first candidate's set. `work` is empty, or holds what an
// interrupted call left.
gs_status gs_tune(gs_job *job, gs_pool *pool, const gs_tuning_plan *plan,
                  gs_training_set_cache *sets, gs_state *work, gs_tuning *tuning);
