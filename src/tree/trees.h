// A sum of decision trees, as boosting and forests save it.
//
// Its group in a model holds `base` (added to every sum), `node_count` I32 [trees], and for each
// member of gs_node an array of that name, with one row a node, tree after tree.
#pragma once

#include "src/base/state.h"

#include <math.h>

enum { GS_LEAF = -1, GS_DEEPEST_TREE = 1024 };

// A tree is an array of nodes that starts with its root. Children come after their parent.
typedef struct {
    int32_t feature;      // or GS_LEAF
    float threshold;      // values up to it go left; infinite if only NaN goes right
    int32_t left;         // counted from the root; the right child is the next node
    uint8_t missing_left; // 1 if NaN goes left
    float value;          // of a leaf
    float cover;          // the weight of the training rows that came here; above 0
} gs_node;

static inline bool gs_goes_left(const gs_node *node, float value) {
    return (value <= node->threshold) | (isnan(value) & node->missing_left);
}

typedef struct {
    const gs_node *nodes;
    int32_t count, depth; // a lone root has depth 0
} gs_tree;

// Starts a sum of no trees, or changes the base of an existing sum.
void gs_trees_set_base(gs_state *group, double base);
// Adds to a sum that has been started. Depths are not saved.
void gs_trees_append(gs_state *group, const gs_tree *trees, int64_t count);
// Drops all but the first `count` trees.
void gs_trees_keep(gs_state *group, int64_t count);

typedef struct {
    int64_t count, features;
    const gs_tree *tree;
    float base;
} gs_trees;

// Copies the trees out of a group, and refuses whatever is not a sum of trees over `features`.
gs_status gs_trees_open(gs_pool *pool, const gs_state *group, int64_t features, gs_trees *trees,
                        gs_error *error);

int64_t gs_trees_node_count(const gs_trees *trees);
