// The exact ROC curve of all ranks' scores, and the figures that follow from it. Every function is
// collective, unless it says otherwise.
//
// The scores are sorted across the ranks, with equal scores merged into one point. A prefix sum
// then gives each point the thieves and honest meters at or above it. Each rank keeps a run of the
// points, and a figure is a sum or a maximum over them.
#pragma once

#include "mpi/comm/comm.h"

// A labelled meter's score.
typedef struct {
    double score;
    uint64_t key; // breaks ties, the lower first, where a figure needs a strict order
    uint64_t group;
    bool thief;
    bool flagged;  // the score reached the threshold
    uint8_t cause; // a gs_innocent_cause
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
    gs_roc_point *points;
    int64_t count;
    gs_roc_point above; // the counts before this rank's first point
    int64_t thieves, honest;
} gs_roc_curve;

gs_roc_curve gs_roc_build(gs_pool *pool, gs_comm *comm, const gs_scored *meters, int64_t count);

// Ties count half. NaN unless both classes are present.
double gs_roc_auc(gs_comm *comm, const gs_roc_curve *curve);
// NaN without thieves.
double gs_roc_average_precision(gs_comm *comm, const gs_roc_curve *curve);
// The threshold with the best F1: halfway between the lowest score that it flags and the next one.
double gs_roc_cut(gs_comm *comm, const gs_roc_curve *curve);
// Gives every rank about `points` points for drawing, closer together among the highest scores.
gs_roc_point *gs_roc_sample(gs_pool *pool, gs_comm *comm, const gs_roc_curve *curve, int64_t points,
                            int64_t *count);

// For learners: a target above 0.5 is a thief.
double gs_auc(gs_comm *comm, const float *scores, const float *targets, int64_t count);

// Not collective. The standard error of the AUC of scores that mean nothing.
double gs_chance_error(int64_t thieves, int64_t honest);
