// One rank's binned rows, stored feature by feature. This is the layout for sending rows left or
// right at a split; bundles.h has the layout for building histograms.
#pragma once

#include "src/tree/bins.h"

typedef struct {
    int64_t rows, features;
    int64_t stride; // from one feature to the next
    const uint8_t *bins;
} gs_binned_columns;

gs_binned_columns gs_bin_columns(gs_pool *pool, const gs_bins *bins, const gs_rows *rows);

static inline const uint8_t *gs_column(const gs_binned_columns *columns, int64_t feature) {
    return columns->bins + feature * columns->stride;
}

// Rounds `bytes` up to whole cache lines. It avoids multiples of four lines, since arrays that far
// apart would compete for the same few cache sets.
static inline int64_t gs_cache_stride(int64_t bytes) {
    const int64_t lines = (bytes + 63) / 64;
    return 64 * (lines + (lines % 4 == 0));
}

// A split in terms of bins: those up to `last_left` go left.
typedef struct {
    int32_t feature;
    uint8_t last_left, missing_left;
} gs_cut;

static inline bool gs_cut_goes_right(gs_cut cut, uint8_t bin) {
    // Where missing values go right, subtracting one turns their bin 0 into 255.
    const uint8_t shift = !cut.missing_left;
    return (uint8_t)(bin - shift) > (uint8_t)(cut.last_left - shift);
}

enum { GS_MOST_GROWN_LEAVES = 1 << 13 };

// A node of a tree that has just been grown. As in gs_node, the right child follows the left.
typedef struct {
    gs_cut cut;
    int32_t left; // 0 in a leaf
    double gradient, hessian, gain;
    float value;
} gs_grown_node;
