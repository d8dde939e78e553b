// Finds the bins of feature values.
#pragma once

#include "src/tree/bins.h"

// One feature's edges as a search tree: node 1 is the root, and node n has the children 2n, 2n + 1.
typedef struct {
    int depth;
    const float *edge;
    // The same edges in rising runs of 8, or of 16 beyond a depth of 6, after the last of each run.
    const float *sorted;
} gs_bin_finder;

gs_bin_finder gs_bin_finder_create(gs_pool *pool, const gs_feature_bins *bins);

// Writes the bin of row i and feature f to out[i * row_stride + f * feature_stride].
void gs_find_bins(const gs_bin_finder *finders, int64_t features, const gs_rows *rows, uint8_t *out,
                  int64_t row_stride, int64_t feature_stride);
// The same, with finders that it makes from `bins` for this one call.
void gs_bin_rows(const gs_bins *bins, const gs_rows *rows, uint8_t *out, int64_t row_stride,
                 int64_t feature_stride);
