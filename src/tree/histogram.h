// Sums of gradient pairs by feature and bin. Building them takes nearly all of boosting's time.
//
// A histogram is cut into panels of GS_LANES features, one for each SIMD lane. A panel has a header
// line and then a line for each bin, with the features side by side, so that the search for a split
// runs down it in vectors. Panels hold only integers, so they can be added across ranks, and a
// child's can be subtracted from its parent's, exactly.
#pragma once

#include "src/tree/bundles.h"
#include "src/tree/gradients.h"

enum { GS_LANES = 8 };
// A span is the panels that are built in one pass over the rows.
enum { GS_SPAN_PANELS = 8 };

typedef gs_pair gs_panel_line[GS_LANES];

// Line 0 is the header, with the whole node's sum of pairs and sum of weights. Bin b is line 1 + b.
enum { GS_HEAD_PAIR, GS_HEAD_ROWS };

// The layout of the histograms of one tree, which may see only some of the features.
typedef struct {
    int64_t features, panels;
    int64_t lines;          // in a panel
    const int32_t *feature; // [panels][GS_LANES]; the last feature fills the spare lanes
    // The rest is private to this folder.
    const gs_bins *bins;
    const gs_bundled_rows *rows;
    int64_t byte_panels;
    const int32_t *byte, *lane_of_byte;
    gs_panel_line *of_bundles;
} gs_histogram_plan;

int64_t gs_panel_lines(const gs_bins *bins);

// `features` must be in rising order.
gs_histogram_plan gs_plan_histograms(gs_pool *pool, const gs_bins *bins,
                                     const gs_bundled_rows *rows, const int32_t *features,
                                     int64_t count);

// For building only some of the plan's panels. Its rows may not be bundled.
gs_histogram_plan gs_plan_part(const gs_histogram_plan *plan, int64_t first_panel, int64_t panels);

// Adds the entries to a panel's header.
void gs_sum_head(const gs_entry *entries, int64_t count, gs_panel_line head);
// Writes panel p at panels + p * stride.
void gs_build_histogram(const gs_histogram_plan *plan, const gs_entry *entries, int64_t count,
                        gs_panel_line *panels, int64_t stride);

// Writes the prefix sums over the bins to `running`, which may be the panel itself.
void gs_accumulate_panel(gs_panel_line *panel, int64_t lines, gs_panel_line *running);
void gs_subtract_panel(gs_panel_line *from, gs_panel_line *part, int64_t lines);

// Copies the entries that go left to the start of `partitioned` and the others to its end.
// Returns how many went left.
int64_t gs_partition(const gs_binned_columns *columns, gs_cut cut, const gs_entry *entries,
                     int64_t count, gs_entry *partitioned);
