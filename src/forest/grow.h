// Growing the trees of a forest, each whole and on one rank.
#pragma once

#include "forest/plan.h"
#include "tree/trees.h"

typedef struct gs_grower gs_grower;

// The table and the plan must outlive the grower.
gs_grower *gs_grower_create(gs_pool *pool, const gs_forest_table *table,
                            const gs_forest_plan *plan);

// The forest's tree of this number, which lasts until the next call. Every node's value is its mean
// target divided by the count of trees, so that the forest's sum is their mean.
const gs_node *gs_grow_tree(gs_grower *grower, int64_t number, int64_t *node_count);
