// Sums histograms over all ranks' rows. To tell the two kinds of node apart, this file calls the
// tree's nodes "builds", and only machines "nodes".
//
// Each panel of each build has one owner, who gets its sum and searches it. So there is work for as
// many ranks as a step has panels in all. The sum is made in three stages:
//
// 1. Every rank writes its part of each panel (src/tree/panel_parts.h) to its node's board.
// 2. On each node, one rank merges the node's parts of a panel, and sends that to the owner. So a
//    node sends each histogram once, however many ranks it has.
// 3. The owner adds those to the parts of its own node.
//
// A panel that is subtracted from follows its new owner. Where ranks are few, owners never change.
#pragma once

#include "mpi/comm/mail.h"
#include "mpi/comm/topology.h"
#include "src/tree/histogram.h"

enum { GS_MOST_REDUCED_NODES = 32 };

typedef struct {
    gs_comm *comm;
    int64_t panels, lines;
    int64_t own_panels; // the most of one histogram that a rank can own
    bool owners_change;
    gs_board board;
    gs_mail *mail;
    gs_panel_line *sum, *outbox, *inbox;
    gs_panel_line **parts; // room for a pointer to each that makes up a sum
} gs_histogram_reducer;

// Collective. For at most `most_builds` at once.
gs_histogram_reducer gs_histogram_reducer_create(gs_pool *pool, gs_comm *comm, int64_t panels,
                                                 int64_t lines, int64_t most_builds);

// Where an owner keeps panel `p` among its own_panels of that histogram.
static inline int64_t gs_own_panel(const gs_histogram_reducer *reducer, int64_t p) {
    return p / reducer->comm->size;
}

typedef struct {
    const gs_entry *entries; // this rank's
    int64_t count;
    // The kept histogram that the owners will subtract from, as [own_panels][lines], or null; and
    // the number that it had among the builds of its own step.
    gs_panel_line *parent;
    int parent_number;
} gs_histogram_build;

typedef struct {
    void *self;
    // The panel lasts for the call, which may change it.
    void (*visit)(void *self, int number, int64_t p, gs_panel_line *panel);
} gs_panel_visitor;

// Collective. Calls the visitor with each panel that this rank owns. The ranks must all take part
// in some reduction before the next call, since that overwrites the board.
void gs_reduce_histograms(const gs_histogram_reducer *reducer, const gs_histogram_plan *plan,
                          const gs_histogram_build *builds, int count, gs_panel_visitor visitor);
