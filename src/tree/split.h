// The best split of a node, by the second-order gain.
#pragma once

#include "src/tree/histogram.h"

typedef struct {
    double l2, least_gain, least_hessian;
    int64_t least_rows; // a side's rows are estimated from its share of the node's hessian
} gs_split_rules;

typedef struct {
    int64_t priority; // higher for a larger gain, then for a lower feature; 0 for no split
    double gain;
    gs_pair sides[2];
    gs_cut cut;
} gs_node_split;

// Replaces `best` if panel `p` of a node's histogram has a split of higher priority. The panel must
// hold the prefix sums of gs_accumulate_panel.
void gs_search_panel(const gs_histogram_plan *plan, int64_t p, gs_panel_line *panel,
                     const gs_split_rules *rules, gs_gradient_scale scale, gs_node_split *best);
