// Cuts a dense product into blocks, for the kernels of tiles.h.
//
// A block takes all the rows of A, up to GS_BLOCK_DEPTH of the depth and up to GS_BLOCK_COLUMNS
// columns. Its part of B is copied into a compact panel that stays in L1, while A is read in place.
// The blocks run in order of depth, each adding to what the one before left in C. While one
// computes, it prefetches the next one's part of B.
#include "src/base/numeric.h"
#include "src/nn/product/block.h"

#include <math.h>
#include <string.h>

// A smaller B is likely to be in the cache already.
enum { CACHED_VALUES = 1 << 16 };

static uint32_t compute(gs_simd simd, const gs_product_block *block) {
#ifdef GS_X86
    if (simd != GS_SIMD_PLAIN)
        return simd == GS_SIMD_AVX512 ? gs_block_avx512(block) : gs_block_avx2(block);
#endif
    (void)simd;
    return gs_block_blas(block);
}

gs_region gs_part_of_b(const gs_product *product, int64_t first_depth, int64_t most_depth,
                       int64_t first_column, int64_t most_columns) {
    const int64_t depth = gs_min(most_depth, product->depth - first_depth);
    const int64_t columns = gs_min(most_columns, product->columns - first_column);
    const int64_t stride = product->b_stride;
    if (depth <= 0 || columns <= 0)
        return (gs_region){0};
    if (product->b_transposed)
        return (gs_region){product->b + first_column * stride + first_depth, columns, depth,
                           stride};
    return (gs_region){product->b + first_depth * stride + first_column, depth, columns, stride};
}

// AVX2's tiles read one cache line from each row of the panel. With rows of four lines, those would
// all fall into a quarter of the cache's sets.
static int64_t block_columns(gs_simd simd) {
    return simd == GS_SIMD_AVX2 ? GS_BLOCK_COLUMNS - GS_BLOCK_PADDING : GS_BLOCK_COLUMNS;
}

static gs_region part_of_b(gs_simd simd, const gs_product *product, int64_t first_depth,
                           int64_t most_depth, int64_t first_column) {
    return gs_part_of_b(product, first_depth, most_depth, first_column, block_columns(simd));
}

static int64_t panel_width(int64_t columns) {
    return gs_ceil_div(columns, GS_BLOCK_PADDING) * GS_BLOCK_PADDING;
}

// The depth is cut evenly.
static int64_t block_depth(const gs_product *product) {
    return gs_ceil_div(product->depth, gs_ceil_div(product->depth, GS_BLOCK_DEPTH));
}

void gs_fill_panel(gs_simd simd, gs_region b, bool transposed, float *panel, int64_t stride) {
    if (transposed)
        gs_transpose(simd, b.values, b.stride, b.rows, b.columns, panel, stride);
    for (int64_t k = 0; !transposed && k < b.rows; k++)
        memcpy(panel + k * stride, b.values + k * b.stride, (size_t)b.columns * sizeof *panel);
}

int64_t gs_packed_size(int64_t depth, int64_t columns) {
    return depth * panel_width(columns);
}

// The packed B holds one panel, of the whole depth, for each block of columns.
void gs_pack(gs_simd simd, const gs_product *product, float *packed) {
    for (int64_t column = 0; column < product->columns; column += block_columns(simd))
        gs_fill_panel(simd, part_of_b(simd, product, 0, product->depth, column),
                      product->b_transposed, packed + column * product->depth,
                      panel_width(gs_min(block_columns(simd), product->columns - column)));
}

// Unless B is compact already, the block's first tile copies it to the panel.
static void place_b(gs_simd simd, const gs_product *product, int64_t first_depth,
                    int64_t first_column, float *panel, gs_product_block *block) {
    const int64_t width = block->b_stride = block->panel_stride = panel_width(block->columns);
    block->panel = NULL;
    if (product->packed) {
        block->b = product->packed + first_column * product->depth + first_depth * width;
        return;
    }
    const gs_region b = part_of_b(simd, product, first_depth, block->depth, first_column);
    if (product->b_transposed) {
        gs_fill_panel(simd, b, true, panel, width);
        block->b = panel;
        return;
    }
    block->b = b.values;
    block->b_stride = b.stride;
    block->panel = b.stride == width && b.columns == width ? NULL : panel;
}

// What to fetch during a block: the next one's part of a large B, or else its share of `upcoming`.
static gs_region choose_upcoming(gs_simd simd, const gs_product *product, int64_t first_depth,
                                 int64_t column) {
    const int64_t depth = block_depth(product);
    if (!product->packed && product->depth * product->columns > CACHED_VALUES)
        return column + block_columns(simd) >= product->columns
                   ? part_of_b(simd, product, first_depth + depth, depth, 0)
                   : part_of_b(simd, product, first_depth, depth, column + block_columns(simd));
    if (!product->upcoming.rows)
        return product->upcoming;
    const int64_t across = gs_ceil_div(product->columns, block_columns(simd));
    return gs_region_part(product->upcoming, across * gs_ceil_div(product->depth, depth),
                          first_depth / depth * across + column / block_columns(simd));
}

void gs_place_result(const gs_product *product, int64_t row, int64_t first_depth, int64_t column,
                     gs_product_block *block) {
    if (product->sums) {
        block->stride = product->columns;
        block->sums = product->sums->values + row * block->stride + column;
        block->scale = ldexpf(1, product->sums->exponent);
        return;
    }
    block->stride = product->c_stride;
    block->c = product->c + row * block->stride + column;
    if (first_depth || product->accumulate)
        block->start = block->c, block->start_stride = block->stride;
    else if (product->bias)
        block->start = product->bias + column;
}

GS_VECTORISED static void list_offsets(int64_t *offsets, int64_t first, int64_t count,
                                       int64_t stride) {
    for (int64_t k = 0; k < count; k++)
        offsets[k] = (first + k) * stride;
}

static void multiply_dense(gs_simd simd, const gs_product *product) {
    _Alignas(64) float panel[GS_BLOCK_DEPTH * GS_BLOCK_COLUMNS];
    int64_t a_depth[GS_BLOCK_DEPTH];
    const int64_t depth = block_depth(product);
    for (int64_t first = 0; first < product->depth; first += depth) {
        gs_product_block block = {.rows = product->rows,
                                  .depth = gs_min(depth, product->depth - first),
                                  .a = product->a,
                                  .a_row = product->a_row,
                                  .a_depth =
                                      product->a_depth.at ? product->a_depth.at + first : a_depth};
        if (!product->a_depth.at)
            list_offsets(a_depth, first, block.depth, product->a_depth.stride);
        uint32_t peak = 0;
        for (int64_t column = 0; column < product->columns; column += block_columns(simd)) {
            block.columns = gs_min(block_columns(simd), product->columns - column);
            place_b(simd, product, first, column, panel, &block);
            block.upcoming = choose_upcoming(simd, product, first, column);
            gs_place_result(product, 0, first, column, &block);
            peak = (uint32_t)gs_max(peak, compute(simd, &block));
        }
        if (product->sums)
            gs_sums_raise_bound(product->sums, peak);
    }
}

void gs_multiply(gs_simd simd, const gs_product *product) {
#ifdef GS_X86
    if (product->a_sparse && simd != GS_SIMD_PLAIN) {
        gs_multiply_sparse(simd, product);
        return;
    }
#endif
    multiply_dense(simd, product);
}
