// Evaluates a sum of trees. Small trees are converted back to cuts between bins and swept
// (sweep.h); large ones are walked (walk.h). Both add the leaves to the base as floats, in the
// trees' order, so they give the same bits.
#pragma once

#include "src/base/table.h"
#include "src/tree/trees.h"

typedef struct gs_binned_trees gs_binned_trees;

// A sum of trees, arranged for predicting many blocks of rows.
typedef struct {
    gs_trees trees;
    const gs_binned_trees *binned; // null if the trees are large
} gs_predictor;

gs_predictor gs_predictor_create(gs_pool *pool, const gs_trees *trees);
// Fills `out[rows->count]`.
void gs_predict(const gs_predictor *predictor, const gs_rows *rows, float *out);
// The same, with a predictor that it makes for this one call.
void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out);
