// Histograms of all ranks' rows, of which each rank gets the panels that it owns.
//
// Ranks build histograms of their own rows and add them up. Where nodes hold so few rows that their
// histograms are mostly zeros, ranks swap the rows instead, and each builds only its own panels.
#pragma once

#include "mpi/comm/comm.h"
#include "src/tree/histogram.h"

typedef struct {
    gs_comm *comm;
    const gs_bundled_rows *rows;
    int64_t panels, lines, first_panel, own_panels;
    int64_t small_node; // rows are swapped up to here, where they take a histogram's room
    gs_line *built;     // [panels][nodes][lines]
    int64_t *room;      // for adding up
} gs_histogram_reducer;

enum { GS_MOST_SUMMED_NODES = 32 };
// Stands for a node's entries on all ranks, where no message was spent on counting them.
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
    void (*take)(void *self, int node, int64_t own_panel, gs_line *panel);
} gs_panel_taker;

// Collective. Hands over each of this rank's panels of each node.
void gs_sum_nodes(const gs_histogram_reducer *summer, const gs_histogram_plan *plan,
                  const gs_node_rows *nodes, int count, gs_panel_taker taker);
