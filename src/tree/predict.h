// Evaluating a sum of trees. Values are added as floats, to the base and in the trees' order, so
// every route gives the same bits.
#pragma once

#include "src/tree/binned_trees.h"

// A sum of trees, arranged for predicting many blocks of rows.
typedef struct {
    gs_trees trees;
    const gs_binned_trees *binned; // null if the trees are large
} gs_predictor;

gs_predictor gs_predictor_create(gs_pool *pool, const gs_trees *trees);
// Fills `out[rows->count]`.
void gs_predict(const gs_predictor *predictor, const gs_rows *rows, float *out);
// Both in one call.
void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out);
