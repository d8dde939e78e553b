// Exact TreeSHAP: each feature's Shapley value in a row's sum, where a feature that is left out
// sends the row down both sides of its splits in proportion to their cover.
#pragma once

#include "tree/trees.h"

// Fills `out[trees->features + 1]`. The last is the expected sum, and all add up to the row's sum.
// Takes time in proportion to nodes times depth.
void gs_trees_contributions(const gs_trees *trees, const float *row, double *out);
