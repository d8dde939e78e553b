// One round of boosting: sample, grow a tree, and add it to every row's score.
#pragma once

#include "mpi/train/boost/grower.h"
#include "mpi/train/boost/settings.h"
#include "src/tree/trees.h"

typedef struct {
    gs_scored_rows scored;
    gs_binned_columns columns;
    double weight; // of all ranks' rows
} gs_boost_rows;

// It points into itself, so it must not be copied.
typedef struct {
    gs_comm *comm;
    uint64_t seed;
    gs_boost_settings settings;
    gs_loss loss;
    float base; // the score before any tree
    gs_bins bins;
    gs_boost_rows train, validation;
    gs_bundled_rows bundled;
    int64_t features_a_tree;
    gs_grower grower;
} gs_booster;

// Collective. Settles the options and bins the rows. Their scores are left for the caller to set.
gs_status gs_booster_prepare(gs_pool *pool, gs_job *job, gs_booster_kind kind,
                             const gs_training *training, gs_booster *booster);

typedef struct {
    int64_t count;
    gs_node *nodes;
    float *gains;
    double losses[2]; // with this tree, on the training and the validation rows; NaN without rows
} gs_boosted_tree;

// Collective.
gs_boosted_tree gs_boost_round(gs_pool *pool, gs_booster *booster, int64_t round);
