// Measuring a model on those of the scored meters that have a label. All are collective.
#pragma once

#include "mpi/model/scoring.h"
#include "mpi/stats/metrics.h"

// Falling probabilities, each with the meters that reach it. The last counts all of them.
typedef struct {
    const char *name; // for the legend; may be null
    const gs_roc_point *points;
    int64_t count;
} gs_ranking_curve;

typedef struct {
    const char *basis; // which meters were measured, in words
    gs_metrics metrics;
    gs_ranking_curve curve;
} gs_performance;

// Collective.
gs_ranking_curve gs_ranking_curve_of(gs_pool *pool, gs_comm *comm, const gs_scored *meters,
                                     int64_t count);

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
