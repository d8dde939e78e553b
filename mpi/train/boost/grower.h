// Grows one tree on all ranks' rows.
//
// Each rank searches the panels of a histogram that it owns, and all agree on the best split.
#pragma once

#include "mpi/train/boost/sums.h"
#include "src/tree/growth.h"

typedef struct {
    gs_histogram_reducer summer;
    const gs_binned_columns *columns;
    gs_tree_limits shape;
    gs_split_rules rules;
    gs_entry *entries[2]; // a node's entries lie in the one of its depth's parity
    int64_t most_opened, most_kept, least_kept_entries;
    gs_line *kept; // [most_kept][own_panels][lines]: of leaves, for subtracting from
} gs_grower;

// Collective. For trees that each see `features` features.
gs_grower gs_grower_create(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                           const gs_binned_columns *columns, const gs_bundled_rows *rows,
                           int64_t features, gs_tree_limits shape, gs_split_rules rules);

// Collective. Grows a tree on the first `entries` of entries[0], and leaves its values unset.
gs_growth gs_grow_tree(gs_pool *pool, const gs_grower *grower, const gs_histogram_plan *plan,
                       int64_t entries, gs_gradient_scale scale);
