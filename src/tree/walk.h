// Taking rows down a tree of any size.
#pragma once

#include "src/tree/trees.h"

// The leaf that a row reaches: the plain reference.
const gs_node *gs_tree_leaf(const gs_tree *tree, const float *row);

// Adds the tree's value for each row to `sums`. A row is any pointer to features, such as a window.
void gs_tree_add(const gs_tree *tree, const float *const *rows, int64_t count, float *sums);
