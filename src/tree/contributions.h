// Exact TreeSHAP: each feature's Shapley value in a row's sum, where a feature that is left out
// sends the row down both sides of its splits in proportion to their cover.
#pragma once

#include "src/base/table.h"
#include "src/tree/trees.h"

// Fills `out[rows->count][trees->features + 1]`. The last value of a row is the trees' expected
// output, and the row's values add up to its prediction. Each group of 16 rows takes time in
// proportion to nodes times depth.
void gs_trees_contributions(const gs_trees *trees, const gs_rows *rows, double *out);
