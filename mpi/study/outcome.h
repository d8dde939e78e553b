// What a comparison keeps of one method's trial.
#pragma once

#include "mpi/model/trial.h"
#include "mpi/stats/bootstrap.h"

// Its arrays lie in the comparison's state.
typedef struct {
    gs_metrics metrics;
    const gs_redraw *redraws;
    int64_t redraw_count;
    const gs_roc_point *curve; // of all folds' test meters together
    int64_t curve_points;
    double seconds; // as if it had run alone: shared reading and features count for each method
    int64_t peak_bytes;
} gs_outcome;

typedef struct {
    gs_training_set_cache sets;
    gs_state *state; // outcomes by their setup, the trial under way, and shared features
    int64_t redraw_count;
} gs_comparison;

// Collective. Runs the trial, unless the comparison already has that of an equal setup.
gs_status gs_comparison_outcome(gs_job *job, gs_pool *pool, gs_comparison *comparison,
                                const gs_setup *setup, gs_outcome *outcome);
