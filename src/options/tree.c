#include "options/tree.h"

#define AT(member) offsetof(gs_tree_options, member)

const gs_option gs_tree_option_table[] = {
    {"trees", GS_INT, AT(trees), "N", NULL, 1, 100000, "boosting rounds, or trees in a forest"},
    {"leaves", GS_INT, AT(leaves), "N", NULL, 2, 1 << 20, "most leaves in a tree"},
    {"depth", GS_INT, AT(depth), "N", NULL, 0, 64, "most levels in a tree (0: no limit)"},
    {"learning-rate", GS_REAL, AT(learning_rate), "RATE", NULL, 1e-9, 10,
     "how much of each boosted tree is kept"},
    {"bins", GS_INT, AT(bins), "N", NULL, 2, 255, "most bins for a feature"},
    {"min-leaf", GS_INT, AT(min_leaf), "N", NULL, 1, 1e9, "fewest rows in a leaf"},
    {"l2", GS_REAL, AT(l2), "WEIGHT", NULL, 0, 1e9, "L2 penalty on leaf values"},
    {"row-sample", GS_REAL, AT(row_sample), "SHARE", NULL, 1e-6, 1,
     "share of the rows that a tree sees"},
    {"feature-sample", GS_REAL, AT(feature_sample), "SHARE", NULL, 1e-6, 1,
     "share of the features that a boosted tree, or a forest's split, sees"},
    {0},
};
