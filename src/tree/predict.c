#include "tree/predict.h"

#include "base/numeric.h"

enum { WALKERS = 8, WALKED_ROWS = 2048, NODES_A_LINE = 64 / sizeof(gs_node) };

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
    // Rows that will visit most of a cold tree get it sooner in order than node by node.
    if (count * tree->depth >= tree->count / 2)
        for (int32_t n = 0; n < tree->count; n += NODES_A_LINE)
            __builtin_prefetch(&tree->nodes[n], 0, 2);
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

gs_predictor gs_predictor_create(gs_pool *pool, const gs_trees *trees) {
    return (gs_predictor){*trees, gs_bin_trees(pool, trees)};
}

void gs_predict(const gs_predictor *predictor, const gs_rows *rows, float *out) {
    for (int64_t i = 0; i < rows->count; i++)
        out[i] = predictor->trees.base;
    if (predictor->binned)
        gs_binned_trees_add(predictor->binned, rows, out);
    else
        predict_by_walking(&predictor->trees, rows, out);
}

void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const gs_predictor predictor = gs_predictor_create(scratch, trees);
    gs_predict(&predictor, rows, out);
}
