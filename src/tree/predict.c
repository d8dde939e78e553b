#include "tree/predict.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum { WALKERS = 8, WALKED_ROWS = 2048 };
enum { SWEPT_ROWS = 64, MOST_SWEPT_NODES = 255 };

const gs_node *gs_tree_leaf(const gs_tree *tree, const float *row) {
    const gs_node *node = tree->nodes;
    while (node->feature != GS_LEAF)
        node = &tree->nodes[node->left + !gs_goes_left(node, row[node->feature])];
    return node;
}

// Rows walk down side by side and without branches, which hides the wait for each node.
static void walk_together(const gs_node *nodes, const float *const *rows, float *sums) {
    int32_t at[WALKERS] = {0};
    for (int32_t walking = nodes->feature != GS_LEAF; walking;) {
        walking = 0;
        for (int i = 0; i < WALKERS; i++) {
            const gs_node *node = &nodes[at[i]];
            const int32_t inner = -(node->feature != GS_LEAF);
            const int32_t child = node->left + !gs_goes_left(node, rows[i][node->feature & inner]);
            at[i] = (child & inner) | (at[i] & ~inner);
            walking |= inner;
        }
    }
    for (int i = 0; i < WALKERS; i++)
        sums[i] += nodes[at[i]].value;
}

void gs_tree_add(const gs_tree *tree, const float *const *rows, int64_t count, float *sums) {
    int64_t i = 0;
    for (; i + WALKERS <= count; i += WALKERS)
        walk_together(tree->nodes, rows + i, sums + i);
    for (; i < count; i++)
        sums[i] += gs_tree_leaf(tree, rows[i])->value;
}

static void predict_by_walking(const gs_trees *trees, const gs_rows *rows, float *out) {
    for (int64_t first = 0; first < rows->count; first += WALKED_ROWS) {
        const int64_t count = gs_min(WALKED_ROWS, rows->count - first);
        const float *block[WALKED_ROWS];
        for (int64_t i = 0; i < count; i++)
            block[i] = gs_row(rows, first + i);
        for (int64_t t = 0; t < trees->count; t++)
            gs_tree_add(&trees->tree[t], block, count, out + first);
    }
}

typedef float swept_rows[SWEPT_ROWS];

GS_INLINE void choose_child(const gs_node *node, const float *restrict value,
                            const float *restrict left, const float *restrict right,
                            float *restrict chosen) {
    const float threshold = node->threshold;
    if (node->missing_left)
        for (int i = 0; i < SWEPT_ROWS; i++) {
            const float low = left[i], high = right[i];
            chosen[i] = value[i] > threshold ? high : low;
        }
    else
        for (int i = 0; i < SWEPT_ROWS; i++) {
            const float low = left[i], high = right[i];
            chosen[i] = value[i] <= threshold ? low : high;
        }
}

// In a small tree it is faster to work out every node for all rows, from the leaves up, in vectors.
GS_VECTORISED static void sweep(const gs_tree *tree, swept_rows *columns, swept_rows *below,
                                float *restrict sums) {
    for (int32_t n = tree->count - 1; n >= 0; n--) {
        const gs_node node = tree->nodes[n];
        if (node.feature == GS_LEAF)
            for (int i = 0; i < SWEPT_ROWS; i++)
                below[n][i] = node.value;
        else
            choose_child(&node, columns[node.feature], below[node.left], below[node.left + 1],
                         below[n]);
    }
    for (int i = 0; i < SWEPT_ROWS; i++)
        sums[i] += below[0][i];
}

static void predict_by_sweeping(const gs_trees *trees, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    swept_rows *columns = GS_NEW(scratch, swept_rows, trees->features);
    swept_rows *below = GS_NEW(scratch, swept_rows, MOST_SWEPT_NODES);
    for (int64_t first = 0; first < rows->count; first += SWEPT_ROWS) {
        const int64_t count = gs_min(SWEPT_ROWS, rows->count - first);
        swept_rows sums = {0};
        for (int64_t i = 0; i < count; i++) {
            const float *row = gs_row(rows, first + i);
            for (int64_t f = 0; f < trees->features; f++)
                columns[f][i] = row[f];
            sums[i] = out[first + i];
        }
        for (int64_t t = 0; t < trees->count; t++)
            sweep(&trees->tree[t], columns, below, sums);
        memcpy(out + first, sums, count * sizeof *out);
    }
}

void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out) {
    int64_t most_nodes = 0;
    for (int64_t t = 0; t < trees->count; t++)
        most_nodes = gs_max(most_nodes, trees->tree[t].count);
    for (int64_t i = 0; i < rows->count; i++)
        out[i] = trees->base;
    if (most_nodes <= MOST_SWEPT_NODES)
        predict_by_sweeping(trees, rows, out);
    else
        predict_by_walking(trees, rows, out);
}
