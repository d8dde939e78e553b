// The portable kernel, on OpenBLAS.
#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/nn/product/block.h"

#include <cblas.h>

enum { MOST_ROWS = 64 };

static void gather_row(const gs_product_block *block, int64_t row, float *a) {
    const float *from = block->a + gs_offset_at(block->a_row, row);
    for (int64_t k = 0; k < block->depth; k++)
        a[k] = from[block->a_depth[k]];
}

// Row by row, since sgemm's result for a row depends on the row's place.
static void multiply_rows(const gs_product_block *block) {
    _Alignas(64) float a[GS_BLOCK_DEPTH], c[GS_BLOCK_COLUMNS];
    for (int64_t row = 0; row < block->rows; row++) {
        gather_row(block, row, a);
        for (int64_t i = 0; i < block->columns; i++)
            c[i] = block->start ? block->start[row * block->start_stride + i] : 0;
        cblas_sgemv(CblasRowMajor, CblasTrans, block->depth, block->columns, 1, block->b,
                    block->b_stride, a, 1, 1, c, 1);
        memcpy(block->c + row * block->stride, c, (size_t)block->columns * sizeof *c);
    }
}

static uint32_t add_to_sums(const gs_product_block *block) {
    _Alignas(64) float a[MOST_ROWS][GS_BLOCK_DEPTH], c[MOST_ROWS][GS_BLOCK_COLUMNS];
    int64_t peak = 0;
    for (int64_t first = 0; first < block->rows; first += MOST_ROWS) {
        const int64_t rows = gs_min(MOST_ROWS, block->rows - first);
        for (int64_t i = 0; i < rows; i++)
            gather_row(block, first + i, a[i]);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, block->columns, block->depth,
                    block->scale, a[0], GS_BLOCK_DEPTH, block->b, block->b_stride, 0, c[0],
                    GS_BLOCK_COLUMNS);
        for (int64_t i = 0; i < rows; i++) {
            gs_sums row = {.values = block->sums + (first + i) * block->stride};
            gs_sums_add(&row, 0, c[i], block->columns);
            peak = gs_max(peak, row.bound);
        }
    }
    return gs_float_bits((float)peak);
}

uint32_t gs_block_blas(const gs_product_block *block) {
    if (block->sums)
        return add_to_sums(block);
    multiply_rows(block);
    return 0;
}
