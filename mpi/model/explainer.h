// A classifier as weighted sums of trees, whose log-odds can be split among its inputs.
// Nothing here is collective.
#pragma once

#include "mpi/model/model.h"
#include "src/tree/trees.h"

typedef struct {
    const gs_columns *inputs;
    int count; // 0 for a classifier that is not made of such parts alone
    gs_tree_part parts[GS_MOST_TREE_PARTS];
    gs_trees *trees; // of each part
} gs_explainer;

// The columns that the classifier of model `number` sees.
const gs_columns *gs_classifier_inputs(const gs_model *model, int number);

gs_status gs_explainer_open(gs_pool *pool, const gs_model *model, int number,
                            gs_explainer *explainer, gs_error *error);
// For each row, each input's contribution to the log-odds and then the bias.
double *gs_explain(gs_pool *pool, const gs_explainer *explainer, const gs_rows *inputs);

// Not collective. One of a stage's optional arrays of pairs; null if it is absent or empty.
const gs_state *gs_find_pairs(const gs_state *stage, const char *name, int64_t rows);
// Not collective. Each of the classifier's inputs' share of what the trees' splits gained; null if
// it has no trees.
double *gs_gain_shares(gs_pool *pool, const gs_model *model);
