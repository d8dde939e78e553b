// Measuring a model on those of the scored meters that have a label. Both are collective.
#pragma once

#include "inspect/performance.h"
#include "pipeline/scoring.h"

typedef struct {
    gs_scored *scored;
    int64_t *row; // of each among the scores
    int64_t count, total;
    bool trained_on;
    const char *basis; // which meters they are, in words
} gs_evaluated;

// Meters that the model was trained on would flatter it, so they count only if there are no others.
gs_evaluated gs_choose_evaluated(gs_pool *pool, gs_comm *comm, const gs_scores *scores);
// Of one meter or more.
gs_performance gs_measure_evaluated(gs_pool *pool, gs_comm *comm, const gs_evaluated *evaluated);
