// Grows the trees of a forest. One rank grows a whole tree, from the table of all ranks' rows.
//
// A tree draws its bag of samples and then splits them recursively. At each node it draws features
// at random, builds their histograms eight at a time, and takes the best cut (split.h). All its
// random numbers come from the seed and the tree's number, so any rank would grow the same tree.
#pragma once

#include "src/forest/plan.h"
#include "src/tree/trees.h"

typedef struct gs_forest_grower gs_forest_grower;

// The table and the plan must outlive the grower.
gs_forest_grower *gs_forest_grower_create(gs_pool *pool, const gs_forest_table *table,
                                          const gs_forest_plan *plan);

// Grows the tree with this number. The result is valid until the next call. A node's value is its
// mean target divided by the number of trees, so that the sum of the trees is their mean.
gs_tree gs_grow_forest_tree(gs_forest_grower *grower, int64_t number);
