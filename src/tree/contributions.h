// Exact TreeSHAP: each feature's Shapley value in a row's sum, where a feature that is left out
// sends the row down both sides of its splits in proportion to their cover.
#pragma once

#include "src/base/table.h"
#include "src/tree/trees.h"

// Fills `out[rows->count][trees->features + 1]`. A row's last is the expected sum, and all add up
// to the row's sum. Takes time in proportion to nodes times depth, for every 16 rows.
void gs_trees_contributions(const gs_trees *trees, const gs_rows *rows, double *out);
