// Sums histograms over all ranks' rows. Each rank receives only the panels that it owns.
//
// For a large node, each rank builds a histogram of its own rows, and a reduce-scatter adds them
// up. A small node's rows take fewer bytes than its histogram, which is mostly zeros. So there
// every rank gathers all the node's rows, and builds only its own panels.
#pragma once

#include "mpi/comm/comm.h"
#include "src/tree/histogram.h"

typedef struct {
    gs_comm *comm;
    const gs_bundled_rows *rows;
    int64_t panels, lines, first_panel, own_panels;
    int64_t small_node;   // the most entries, over all ranks, of a node whose rows are gathered
    gs_panel_line *built; // [panels][nodes][lines]
    int64_t *buffer;      // for gs_reduce_scatter
} gs_histogram_reducer;

enum { GS_MOST_REDUCED_NODES = 32 };
// The `all_entries` of a node that was not counted. It then counts as large, except on one rank.
#define GS_MANY_ENTRIES INT64_MAX

// One rank's part of a node.
typedef struct {
    const gs_entry *entries;
    int64_t count, all_entries;
} gs_node_rows;

// Collective. For at most `most_nodes` nodes at once.
gs_histogram_reducer gs_histogram_reducer_create(gs_pool *pool, gs_comm *comm,
                                                 const gs_bundled_rows *rows, int64_t panels,
                                                 int64_t lines, int64_t most_nodes);

typedef struct {
    void *self;
    // The panel lasts for the call, which may change it. A node's panels come in order.
    void (*visit)(void *self, int node, int64_t own_panel, gs_panel_line *panel);
} gs_panel_visitor;

// Collective. Calls the visitor with each of this rank's panels of each node.
void gs_reduce_histograms(const gs_histogram_reducer *reducer, const gs_histogram_plan *plan,
                          const gs_node_rows *nodes, int count, gs_panel_visitor visitor);
