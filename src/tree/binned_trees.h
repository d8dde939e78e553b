// A saved sum of small trees, turned back into cuts between bins so that it can be swept.
#pragma once

#include "src/tree/bin_finder.h"
#include "src/tree/sweep.h"
#include "src/tree/trees.h"

typedef struct {
    int64_t features, count;
    const gs_bin_finder *finders; // whose edges are the trees' own thresholds
    const gs_sweep *sweeps;
} gs_binned_trees;

// Null if a tree has too many leaves, or a feature too many thresholds, to number in a byte.
const gs_binned_trees *gs_bin_trees(gs_pool *pool, const gs_trees *trees);

void gs_binned_trees_add(const gs_binned_trees *trees, const gs_rows *rows, float *sums);
