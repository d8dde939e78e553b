// Evaluates a small tree without branches, by applying each of its splits to all rows, in vectors
// of bins. For small trees that is faster than walking each row down.
//
// It works from the leaves up. For every row, a split passes on the leaf number that it got from
// the child which the row would take. The number that reaches the root selects the row's value.
#pragma once

#include "src/tree/binned_columns.h"

// Leaves are numbered in a byte. Columns must be readable up to a multiple of GS_SWEPT_ROWS.
enum { GS_MOST_SWEPT_NODES = 2 * 256 - 1, GS_SWEPT_ROWS = 512 };

typedef struct {
    const struct gs_sweep_step *steps;
    const float *values; // by leaf number
    int64_t leaves;
} gs_sweep;

// For a tree of at most GS_MOST_SWEPT_NODES nodes.
gs_sweep gs_sweep_create(gs_pool *pool, const gs_grown_node *nodes, int64_t count);
// Adds to each row's score the values of the leaves that it reaches, in the trees' order.
void gs_sweep_add(const gs_sweep *trees, int64_t count, const gs_binned_columns *columns,
                  float *scores);

// The same for one tree of any size.
void gs_add_grown_tree(const gs_binned_columns *columns, const gs_grown_node *nodes, int64_t count,
                       float *scores);
