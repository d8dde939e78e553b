#include "src/tree/histogram.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <string.h>

// The loops are blocked for the caches. One panel stays in L1 while a block of rows is added to it.
// Those rows' cache lines are then reused for the other panels of the span, which all fit in L2.
enum { BLOCK_ROWS = 2048, FETCHED_AHEAD = 64 };
enum { BUNDLE_LINES = 1 + GS_BIN_SLOTS, PARTITION_ROWS = 512 };

int64_t gs_panel_lines(const gs_bins *bins) {
    int64_t last_bin = 1;
    for (int64_t f = 0; f < bins->features; f++)
        last_bin = gs_max(last_bin, bins->of[f].last_bin);
    return 1 + 2 * gs_ceil_div(last_bin + 1, 2); // the search takes two bins at a time
}

// Pads a list to whole panels by repeating its last item.
static int32_t *fill_lanes(gs_pool *pool, const int32_t *items, int64_t count, int64_t *panels) {
    *panels = gs_ceil_div(count, GS_LANES);
    int32_t *lanes = GS_NEW(pool, int32_t, (*panels * GS_LANES));
    for (int64_t lane = 0; lane < *panels * GS_LANES; lane++)
        lanes[lane] = items[gs_min(lane, count - 1)];
    return lanes;
}

gs_histogram_plan gs_plan_histograms(gs_pool *pool, const gs_bins *bins,
                                     const gs_bundled_rows *rows, const int32_t *features,
                                     int64_t count) {
    gs_histogram_plan plan = {
        .features = count, .lines = gs_panel_lines(bins), .bins = bins, .rows = rows};
    plan.feature = fill_lanes(pool, features, count, &plan.panels);
    int32_t *lane_of_byte = GS_NEW(pool, int32_t, rows->bytes), used = 0;
    int32_t *bytes = GS_NEW(pool, int32_t, rows->bytes);
    for (int64_t f = 0; f < count; f++)
        lane_of_byte[rows->of[features[f]].byte] = true;
    for (int32_t byte = 0; byte < rows->bytes; byte++)
        if (lane_of_byte[byte]) {
            lane_of_byte[byte] = used;
            bytes[used++] = byte;
        }
    plan.lane_of_byte = lane_of_byte;
    plan.byte = fill_lanes(pool, bytes, used, &plan.byte_panels);
    if (rows->bundled)
        plan.of_bundles = GS_NEW(pool, gs_panel_line, (plan.byte_panels * BUNDLE_LINES));
    return plan;
}

gs_histogram_plan gs_plan_part(const gs_histogram_plan *plan, int64_t first_panel, int64_t panels) {
    return (gs_histogram_plan){.panels = panels,
                               .lines = plan->lines,
                               .rows = plan->rows,
                               .byte_panels = panels,
                               .byte = plan->byte + first_panel * GS_LANES};
}

GS_INLINE void add_row(const uint8_t *row, const int64_t *byte, gs_pair pair, gs_panel_line *bins) {
#pragma GCC unroll 8
    for (int lane = 0; lane < GS_LANES; lane++)
        bins[row[byte[lane]]][lane] += pair;
}

// Not inlined, so that it has every register to itself.
__attribute__((noinline)) static void add_block(const gs_bundled_rows *table, const int32_t *bytes,
                                                const gs_entry *entries, int64_t count,
                                                gs_panel_line *bins) {
    const int64_t stride = table->stride;
    const uint8_t *last_byte = table->rows + bytes[GS_LANES - 1];
    int64_t byte[GS_LANES];
    for (int lane = 0; lane < GS_LANES; lane++)
        byte[lane] = bytes[lane] - bytes[GS_LANES - 1];
    const gs_entry *entry = entries;
    for (; entry < entries + gs_max(count - FETCHED_AHEAD, 0); entry++) {
        __builtin_prefetch(last_byte + entry[FETCHED_AHEAD].row * stride);
        add_row(last_byte + entry->row * stride, byte, entry->pair, bins);
    }
    for (; entry < entries + count; entry++)
        add_row(last_byte + entry->row * stride, byte, entry->pair, bins);
}

static void build_panels(const gs_histogram_plan *plan, const gs_entry *entries, int64_t count,
                         gs_panel_line *panels, int64_t lines, int64_t stride) {
    for (int64_t span = 0; span < plan->byte_panels; span += GS_SPAN_PANELS)
        for (int64_t first = 0; first == 0 || first < count; first += BLOCK_ROWS)
            for (int64_t p = span; p < gs_min(span + GS_SPAN_PANELS, plan->byte_panels); p++) {
                gs_panel_line *panel = panels + p * stride;
                if (first == 0)
                    memset(panel, 0, lines * sizeof *panel);
                add_block(plan->rows, plan->byte + p * GS_LANES, entries + first,
                          gs_min(BLOCK_ROWS, count - first), panel + 1);
            }
}

// Copies each feature's bins out of its bundle's histogram. The usual bin was not stored, so it
// gets the node's total less the other bins.
static void unbundle(const gs_histogram_plan *plan, gs_pair total, gs_panel_line *panels,
                     int64_t stride) {
    for (int64_t p = 0; p < plan->panels; p++) {
        gs_panel_line *bins = panels + p * stride + 1;
        memset(bins - 1, 0, plan->lines * sizeof *bins);
        for (int lane = 0; lane < GS_LANES; lane++) {
            const int32_t feature = plan->feature[p * GS_LANES + lane];
            const gs_placement place = plan->rows->of[feature];
            const int32_t from = plan->lane_of_byte[place.byte];
            gs_panel_line *shared =
                plan->of_bundles + from / GS_LANES * BUNDLE_LINES + 1 + place.offset;
            gs_pair rest = total;
            for (int bin = 0; bin <= plan->bins->of[feature].last_bin; bin++)
                rest -= bins[bin][lane] = shared[bin][from % GS_LANES];
            bins[place.usual_bin][lane] += rest;
        }
    }
}

void gs_sum_head(const gs_entry *entries, int64_t count, gs_panel_line head) {
    gs_pair pair = 0, rows = 0;
    for (int64_t i = 0; i < count; i++) {
        pair += entries[i].pair;
        rows += entries[i].weight;
    }
    head[GS_HEAD_PAIR] += pair;
    head[GS_HEAD_ROWS] += rows;
}

void gs_build_histogram(const gs_histogram_plan *plan, const gs_entry *entries, int64_t count,
                        gs_panel_line *panels, int64_t stride) {
    gs_panel_line head = {0};
    gs_sum_head(entries, count, head);
    if (plan->rows->bundled) {
        build_panels(plan, entries, count, plan->of_bundles, BUNDLE_LINES, BUNDLE_LINES);
        unbundle(plan, head[GS_HEAD_PAIR], panels, stride);
    } else
        build_panels(plan, entries, count, panels, plan->lines, stride);
    for (int64_t p = 0; p < plan->panels; p++)
        memcpy(panels + p * stride, head, sizeof head);
}

GS_VECTORISED void gs_accumulate_panel(gs_panel_line *panel, int64_t lines,
                                       gs_panel_line *running) {
    gs_panel_line sum = {0};
    memmove(running, panel, sizeof *panel);
    for (int64_t line = 1; line < lines; line++) {
#pragma GCC unroll 1
        for (int lane = 0; lane < GS_LANES; lane++)
            sum[lane] += panel[line][lane];
        memcpy(running[line], sum, sizeof sum);
    }
}

GS_VECTORISED void gs_subtract_panel(gs_panel_line *restrict from, gs_panel_line *restrict part,
                                     int64_t lines) {
    for (int64_t line = 0; line < lines; line++)
        for (int lane = 0; lane < GS_LANES; lane++)
            from[line][lane] -= part[line][lane];
}

int64_t gs_partition(const gs_binned_columns *columns, gs_cut cut, const gs_entry *entries,
                     int64_t count, gs_entry *partitioned) {
    const uint8_t *column = gs_column(columns, cut.feature);
    gs_entry *left = partitioned, *right = partitioned + count;
    for (int64_t first = 0; first < count; first += PARTITION_ROWS) {
        const int64_t size = gs_min(PARTITION_ROWS, count - first);
        uint8_t goes_right[PARTITION_ROWS];
        // In a loop of their own, the scattered loads overlap.
        for (int64_t i = 0; i < size; i++)
            goes_right[i] = column[entries[first + i].row];
        for (int64_t i = 0; i < size; i++)
            goes_right[i] = gs_cut_goes_right(cut, goes_right[i]);
        // Each entry is written to both ends, to avoid a branch. Only one end advances, so the
        // other copy is overwritten later.
        for (int64_t i = 0; i < size; i++) {
            const gs_entry entry = entries[first + i];
            const int64_t side = goes_right[i];
            *left = right[-1] = entry;
            left += 1 - side;
            right -= side;
        }
    }
    return left - partitioned;
}
