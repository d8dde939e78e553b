// Options of boosted trees, most of which forests share.
#pragma once

#include "src/options/option.h"

typedef struct {
    int64_t trees, leaves, depth, bins, min_leaf;
    double learning_rate, l2, row_sample, feature_sample;
    double min_gain, min_hessian, goss_top, goss_rest, gradient_floor, thief_weight;
    int balance_classes, bundling; // 0 for no
} gs_tree_options;

extern const gs_option gs_tree_option_table[];
