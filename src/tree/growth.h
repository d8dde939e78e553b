// The order in which a tree's leaves are split, apart from how their histograms are found.
//
// Opening a node means finding the best split of both its children. Nodes may be opened ahead of
// their turn, several at a time, and some in vain: that leaves the tree unchanged.
#pragma once

#include "src/tree/split.h"

typedef struct {
    int64_t leaves, depth; // at most
    bool level_wise;       // else the leaf with the largest gain is split first
} gs_tree_limits;

typedef struct {
    gs_node_split split;
    int32_t depth;
    int32_t children; // the first of its two buds; 0 until it is opened
    int32_t node;     // in the tree, once its parent is split
    // For whoever finds the splits:
    int32_t histogram;
    int64_t first_entry, entries, all_entries;
} gs_candidate_node;

typedef struct {
    gs_pool *pool;
    gs_tree_limits shape;
    gs_gradient_scale scale;
    gs_candidate_node *buds; // the root is the first
    int64_t bud_count, bud_capacity;
    int32_t *leaves, *imagined; // buds that are leaves of the tree so far; room for a copy
    int64_t leaf_count;
    gs_grown_node *nodes;
    int64_t node_count;
} gs_growth;

// The caller then finds the root's split.
gs_growth gs_growth_begin(gs_pool *pool, gs_tree_limits shape, gs_gradient_scale scale);

// Makes the splits that are now certain. Then lists up to `most` buds to open, and gives each two
// children, whose splits the caller must find. Returns 0 when the tree is complete.
int64_t gs_growth_advance(gs_growth *growth, int64_t most, int32_t *to_open);
