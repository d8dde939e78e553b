// Growing the trees of a forest, each whole and on one rank.
#pragma once

#include "src/forest/plan.h"
#include "src/tree/trees.h"

typedef struct gs_forester gs_forester;

// The table and the plan must outlive the forester.
gs_forester *gs_forester_create(gs_pool *pool, const gs_forest_table *table,
                                const gs_forest_plan *plan);

// The forest's tree of this number, which lasts until the next call. Every node's value is its mean
// target divided by the count of trees, so that the forest's sum is their mean.
gs_tree gs_forester_grow(gs_forester *forester, int64_t number);
