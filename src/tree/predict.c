#include "src/tree/predict.h"

#include "src/base/numeric.h"
#include "src/tree/walk.h"

enum { WALKED_ROWS = 2048 };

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
