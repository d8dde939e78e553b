// Options of boosted trees, most of which forests share.
#pragma once

#include "options/option.h"

typedef struct {
    int64_t trees, leaves, depth, bins, min_leaf;
    double learning_rate, l2, row_sample, feature_sample;
} gs_tree_options;

extern const gs_option gs_tree_option_table[];
