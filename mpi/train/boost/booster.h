// The state of a boosting run, and its rounds. A round samples rows and features, grows a tree on
// their gradients, sets its leaf values, and adds it to every row's score.
#pragma once

#include "mpi/train/boost/feature_draw.h"
#include "mpi/train/boost/grower.h"
#include "mpi/train/boost/settings.h"
#include "src/tree/trees.h"

typedef struct {
    gs_scored_rows scored;
    gs_binned_columns columns;
    // The rows whose loss is measured, and their weight over all ranks.
    int64_t measured_count, *measured;
    double weight;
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
    gs_feature_draw features;
    gs_grower grower;
} gs_booster;

// Collective. Fills in the options' defaults and bins the rows. The caller then sets their scores.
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
