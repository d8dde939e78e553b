// Cuts a product into blocks.
#include "base/numeric.h"
#include "nn/product/block.h"

#include <math.h>
#include <stddef.h>

// A smaller B is likely to be in the cache already.
enum { CACHED_VALUES = 1 << 16 };

static uint32_t compute(gs_simd simd, const gs_block *block) {
#ifdef GS_X86
    if (simd != GS_SIMD_PLAIN)
        return simd == GS_SIMD_AVX512 ? gs_block_avx512(block) : gs_block_avx2(block);
#endif
    (void)simd;
    return gs_block_blas(block);
}

// The part of B, as it is stored, that the block starting here needs. Past the end it has no rows.
static gs_region part_of_b(const gs_product *product, int64_t first_depth, int64_t most_depth,
                           int64_t first_column) {
    const int64_t depth = gs_min(most_depth, product->depth - first_depth);
    const int64_t columns = gs_min(GS_BLOCK_COLUMNS, product->columns - first_column);
    const int64_t stride = product->b_stride;
    if (depth <= 0)
        return (gs_region){0};
    if (product->b_transposed)
        return (gs_region){product->b + first_column * stride + first_depth, columns, depth,
                           stride};
    return (gs_region){product->b + first_depth * stride + first_column, depth, columns, stride};
}

static void place_b(gs_simd simd, gs_region b, bool transposed, float *panel, gs_block *block) {
    const int64_t compact = gs_ceil_div(block->columns, GS_BLOCK_PADDING) * GS_BLOCK_PADDING;
    block->panel_stride = compact;
    block->panel = transposed || (b.stride == compact && b.columns == compact) ? NULL : panel;
    block->b = transposed ? panel : b.values;
    block->b_stride = transposed ? compact : b.stride;
    if (transposed)
        gs_transpose(simd, b.values, b.stride, b.rows, b.columns, panel, compact);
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
            place_b(simd, part_of_b(product, first, depth, column), product->b_transposed, panel,
                    &block);
            const bool last = column + GS_BLOCK_COLUMNS >= product->columns;
            if (product->depth * product->columns > CACHED_VALUES)
                block.next_b = last ? part_of_b(product, first + depth, depth, 0)
                                    : part_of_b(product, first, depth, column + GS_BLOCK_COLUMNS);
            place_result(product, first, column, &block);
            peak = (uint32_t)gs_max(peak, compute(simd, &block));
        }
        if (product->sums)
            gs_sums_raise_bound(product->sums, peak);
    }
}
