// Boosting's options, with the defaults filled in.
#pragma once

#include "mpi/train/stage.h"
#include "src/tree/growth.h"

typedef enum { GS_GBDT, GS_XGB, GS_ADABOOST } gs_booster_kind;

typedef struct {
    gs_loss_kind loss;
    int64_t rounds;
    int64_t patience;  // rounds without a better validation loss before stopping
    double loss_noise; // the share by which two validation losses may differ and count as equal
    int bins;
    bool bundling;
    gs_tree_limits limits;
    gs_split_rules rules;
    double rate, feature_share, row_share, gradient_floor;
    double favoured_share;      // of a tree's features: those that are chosen by their gain
    double goss_top, goss_rest; // GOSS is on if goss_top is above 0
    double thief_weight;
} gs_boost_settings;

// Over all ranks.
typedef struct {
    int64_t rows, thieves, validation_rows;
} gs_boost_counts;

// Not collective.
gs_status gs_choose_boost_settings(gs_booster_kind kind, const gs_training *training,
                                   gs_boost_counts counts, gs_boost_settings *settings,
                                   gs_error *error);

// Interpolates geometrically between a default for small tables and one for large tables.
double gs_by_rows(int64_t rows, double small, double large);
