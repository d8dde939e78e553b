// Decides the order in which a tree's leaves are split. The caller builds the histograms.
//
// The tree grows best first: the next leaf to split is the one whose best split has the largest
// gain, or with `level_wise` the shallowest such leaf. Expanding a candidate means finding the best
// splits of its two children, which costs a round of messages. So several candidates that are
// likely to be split soon may be expanded at once. One that is never split has only wasted some
// work: the tree is the same.
#pragma once

#include "src/tree/split.h"

typedef struct {
    int64_t leaves, depth; // at most
    bool level_wise;       // else the leaf with the largest gain is split first
} gs_tree_limits;

// A node whose best split is known or being found. It may never join the tree.
typedef struct {
    gs_node_split split;
    int32_t depth;
    int32_t children; // the first of its two child candidates; 0 until it is expanded
    int32_t node;     // its index in the tree, once its parent is split
    // The rest is for the caller.
    int32_t histogram;                         // where its histogram is kept, if it is
    int64_t first_entry, entries, all_entries; // `all_entries` counts those of all ranks
} gs_candidate_node;

typedef struct {
    gs_pool *pool;
    gs_tree_limits limits;
    gs_gradient_scale scale;
    gs_candidate_node *candidates; // the root is the first
    int64_t candidate_count, candidate_capacity;
    int32_t *leaves;           // the candidates that are leaves of the tree so far
    int32_t *simulated_leaves; // room for a copy of them
    int64_t leaf_count;
    gs_grown_node *nodes;
    int64_t node_count;
} gs_growth;

// The caller then finds the root's split.
gs_growth gs_growth_begin(gs_pool *pool, gs_tree_limits limits, gs_gradient_scale scale);

// Makes the splits that are now certain. Then lists up to `most` candidates to expand, and gives
// each two children, whose splits the caller must find. Returns 0 when the tree is complete.
int64_t gs_growth_advance(gs_growth *growth, int64_t most, int32_t *to_expand);
