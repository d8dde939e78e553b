// Grows one tree on all ranks' rows.
//
// Each step expands a few candidates (src/tree/growth.h). Every rank partitions its rows of them
// between their children. The histogram of the smaller child is built and summed over the ranks
// (reducer.h), and the larger child's is the parent's less that one. Each rank searches only the
// panels that it owns, and one more reduction gives all ranks the best split of every child.
#pragma once

#include "mpi/train/boost/reducer.h"
#include "src/tree/growth.h"

typedef struct {
    gs_histogram_reducer reducer;
    const gs_binned_columns *columns;
    gs_tree_limits limits;
    gs_split_rules rules;
    gs_entry *entries[2]; // a node's entries are in entries[depth % 2]
    int64_t most_expanded, most_kept, least_kept_entries;
    gs_panel_line *kept; // [most_kept][own_panels][lines]: leaves' histograms, to subtract from
    int *number_of_kept; // that each had among the builds of its step, which tells its owners
} gs_grower;

// Collective. For trees that each see `features` features.
gs_grower gs_grower_create(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                           const gs_binned_columns *columns, const gs_bundled_rows *rows,
                           int64_t features, gs_tree_limits limits, gs_split_rules rules);

// Collective. Grows a tree on the first `entries` of entries[0], and leaves its values unset.
// `all_entries` is their number over all ranks.
gs_growth gs_grow_tree(gs_pool *pool, const gs_grower *grower, const gs_histogram_plan *plan,
                       int64_t entries, int64_t all_entries, gs_gradient_scale scale);
