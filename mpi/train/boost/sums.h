// Histograms of all ranks' rows, of which each rank gets the panels that it owns.
//
// Ranks build histograms of their own rows and add them up. Where nodes hold so few rows that their
// histograms are mostly zeros, ranks swap the rows instead, and each builds only its own panels.
#pragma once

#include "comm/comm.h"
#include "tree/histogram.h"

typedef struct {
    gs_comm *comm;
    const gs_bundled_rows *rows;
    int64_t panels, lines, first_panel, own_panels;
    int64_t small_node; // so many rows take the room of a histogram; 0 if rows cannot be swapped
    gs_line *built;     // [panels][nodes][lines]
    int64_t *room;      // for adding up
} gs_summer;

// One rank's part of a node.
typedef struct {
    const gs_entry *entries;
    int64_t count;
} gs_node_rows;

// Collective. For at most `most_nodes` nodes at once.
gs_summer gs_summer_create(gs_pool *pool, gs_comm *comm, const gs_bundled_rows *rows,
                           int64_t panels, int64_t lines, int64_t most_nodes);

// Collective. Whether `nodes` nodes, with `rows` rows on this rank between them, are small enough
// on average for their rows to be swapped.
bool gs_nodes_are_small(const gs_summer *summer, int64_t rows, int64_t nodes);

// Collective. Both return the same [own_panels][count][lines], which last until the next call.
gs_line *gs_sum_by_histograms(const gs_summer *summer, const gs_histogram_plan *plan,
                              const gs_node_rows *nodes, int count);
gs_line *gs_sum_by_rows(const gs_summer *summer, const gs_histogram_plan *plan,
                        const gs_node_rows *nodes, int count);
