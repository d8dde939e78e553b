// How well scores rank thieves above honest meters, exactly, over all ranks. All collective.
#pragma once

#include "mpi/comm/comm.h"

// A labelled meter's score.
typedef struct {
    double score;
    uint64_t key; // breaks ties, the lower first, where a figure needs a strict order
    uint64_t group;
    bool thief;
    bool flagged; // the score reached the threshold
} gs_scored;

// One distinct score, and the meters that score as much or more.
typedef struct {
    double score;
    int64_t thieves, honest;
} gs_roc_point;

// Not collective. The key of a gs_order, for both structs above.
uint64_t gs_highest_score_first(const void *scored);

// The distinct scores from the highest down, of which each rank holds a run.
typedef struct {
    gs_roc_point *rungs;
    int64_t count;
    gs_roc_point above; // the counts before this rank's first rung
    int64_t thieves, honest;
} gs_roc_curve;

gs_roc_curve gs_roc_build(gs_pool *pool, gs_comm *comm, const gs_scored *meters, int64_t count);

// Ties count half. NaN unless both classes are present.
double gs_roc_auc(gs_comm *comm, const gs_roc_curve *ladder);
// NaN without thieves.
double gs_roc_average_precision(gs_comm *comm, const gs_roc_curve *ladder);
// Halfway between the last score to flag for the best F1, and the next one down.
double gs_roc_cut(gs_comm *comm, const gs_roc_curve *ladder);
// About `points` rungs for drawing curves, closer together at the top, on every rank.
gs_roc_point *gs_roc_sample(gs_pool *pool, gs_comm *comm, const gs_roc_curve *ladder,
                            int64_t points, int64_t *count);

// For learners: a target above 0.5 is a thief.
double gs_auc(gs_comm *comm, const float *scores, const float *targets, int64_t count);
