// Grows one tree on all ranks' rows.
//
// Every rank builds histograms of its own rows. The sums are shared out by panel, each rank
// searches the panels that it owns, and all agree on the best split.
#pragma once

#include "comm/comm.h"
#include "tree/growth.h"

typedef struct {
    gs_comm *comm;
    const gs_columns *columns;
    gs_shape shape;
    gs_split_rules rules;
    gs_entry *entries[2]; // a node's entries lie in the one of its depth's parity
    int64_t panels, lines, first_panel, own_panels;
    int64_t most_opened, most_kept;
    gs_line *built; // [panels][histograms of a batch][lines]
    int64_t *room;  // for summing them
    gs_line *kept;  // [most_kept][own_panels][lines]: of leaves, for subtracting from
} gs_grower;

// Not collective. For trees that each see `features` features.
gs_grower gs_grower_create(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                           const gs_columns *columns, int64_t features, gs_shape shape,
                           gs_split_rules rules);

// Collective. Grows a tree on the first `entries` of entries[0], and leaves its values unset.
gs_growth gs_grow_tree(gs_pool *pool, const gs_grower *grower, const gs_histogram_plan *plan,
                       int64_t entries, gs_scale scale);
