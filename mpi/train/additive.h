// Ridge logistic regression on the rank of each feature. Where many features each say a little,
// as with real inspections, it finds what trees lose in the noise.
#pragma once

#include "mpi/train/stage.h"

// Collective. Fills `model` as the stage gbdt would, with one tree for each feature.
void gs_fit_additive(gs_comm *comm, const gs_rows *rows, uint64_t seed, gs_state *model);

// Not collective. Adds a tree that gives a column the value of its range, to a model like that.
// Range r ends at upper[r], and the last has no end. A missing value is in range `missing`.
void gs_add_step_tree(gs_state *model, const gs_columns *columns, int64_t column,
                      const float *upper, const float *values, const float *covers, int ranges,
                      int missing);
