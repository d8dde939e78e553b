// Cuts a product into blocks.
#include "base/numeric.h"
#include "nn/product/block.h"

#include <math.h>
#include <string.h>

// With so few rows, copying a compact B costs more than it saves.
enum { FEW_ROWS = 32, COMPACT_STRIDE = 256 };

static uint32_t compute(gs_simd simd, const gs_block *block) {
#ifdef GS_X86
    if (simd != GS_SIMD_PLAIN)
        return simd == GS_SIMD_AVX512 ? gs_block_avx512(block) : gs_block_avx2(block);
#endif
    (void)simd;
    return gs_block_blas(block);
}

GS_VECTORISED static void copy_rows(const float *from, int64_t from_stride, int64_t rows,
                                    int64_t columns, float *restrict to, int64_t to_stride) {
    const int64_t whole = columns - columns % GS_BLOCK_PADDING;
    for (int64_t row = 0; row < rows; row++, from += from_stride, to += to_stride) {
        for (int64_t i = 0; i < whole; i += GS_BLOCK_PADDING)
            memcpy(to + i, from + i, sizeof(float[GS_BLOCK_PADDING]));
        // Any row but the last may run on into the next one; those columns are never stored.
        if (whole < columns && (rows - 1 - row) * from_stride >= GS_BLOCK_PADDING)
            memcpy(to + whole, from + whole, sizeof(float[GS_BLOCK_PADDING]));
        else if (whole < columns)
            memcpy(to + whole, from + whole, (size_t)(columns - whole) * sizeof *to);
    }
}

// Points the block at its part of B, which is copied to `panel` unless it is well laid out.
static void place_b(gs_simd simd, const gs_product *product, int64_t first_depth,
                    int64_t first_column, float *panel, gs_block *block) {
    const int64_t stride = product->b_stride;
    const int64_t padded = gs_ceil_div(block->columns, GS_BLOCK_PADDING) * GS_BLOCK_PADDING;
    block->b = panel;
    block->b_stride = padded;
    if (product->b_transposed) {
        gs_transpose(simd, product->b + first_column * stride + first_depth, stride, block->columns,
                     block->depth, panel, padded);
        return;
    }
    const float *b = product->b + first_depth * stride + first_column;
    const int64_t widest = block->rows <= FEW_ROWS ? COMPACT_STRIDE : GS_BLOCK_COLUMNS;
    if (padded == block->columns && stride <= widest)
        block->b = b, block->b_stride = stride;
    else
        copy_rows(b, stride, block->depth, block->columns, panel, padded);
}

static void place_result(const gs_product *product, int64_t first_depth, int64_t first_column,
                         gs_block *block) {
    if (product->sums) {
        block->sums = product->sums->values + first_column;
        block->stride = product->columns;
        return;
    }
    block->c = product->c + first_column;
    block->stride = product->c_stride;
    if (first_depth || product->accumulate)
        block->start = block->c, block->start_stride = block->stride;
    else if (product->bias)
        block->start = product->bias + first_column;
}

void gs_multiply(gs_simd simd, const gs_product *product) {
    _Alignas(64) float panel[GS_BLOCK_DEPTH * GS_BLOCK_COLUMNS];
    int64_t a_depth[GS_BLOCK_DEPTH];
    const int64_t depth = gs_ceil_div(product->depth, gs_ceil_div(product->depth, GS_BLOCK_DEPTH));
    for (int64_t first = 0; first < product->depth; first += depth) {
        gs_block block = {.rows = product->rows,
                          .depth = gs_min(depth, product->depth - first),
                          .a = product->a,
                          .a_row = product->a_row,
                          .a_depth = product->a_depth.at ? product->a_depth.at + first : a_depth,
                          .scale = product->sums ? ldexpf(1, product->sums->exponent) : 1};
        for (int64_t k = 0; !product->a_depth.at && k < block.depth; k++)
            a_depth[k] = (first + k) * product->a_depth.stride;
        uint32_t peak = 0;
        for (int64_t column = 0; column < product->columns; column += GS_BLOCK_COLUMNS) {
            block.columns = gs_min(GS_BLOCK_COLUMNS, product->columns - column);
            place_b(simd, product, first, column, panel, &block);
            place_result(product, first, column, &block);
            peak = (uint32_t)gs_max(peak, compute(simd, &block));
        }
        if (product->sums)
            gs_sums_raise_bound(product->sums, peak);
    }
}
