// A piece of a product that fits in the first-level cache, and the kernels that compute one.
#pragma once

#include "src/nn/product.h"

enum { GS_BLOCK_DEPTH = 160, GS_BLOCK_COLUMNS = 64, GS_BLOCK_PADDING = 16 };
// A sparse block is 64 deep, so that one word has a bit for each of a row's values.
enum { GS_SPARSE_DEPTH = 64, GS_SPARSE_COLUMNS = 128 };

typedef struct {
    int64_t rows, columns, depth;
    const float *a;
    gs_offsets a_row;
    const int64_t *a_depth;
    const float *b;
    int64_t b_stride;
    float *panel;         // room for a compact copy of B; null if B is compact
    int64_t panel_stride; // of a compact B: the columns, rounded up to GS_BLOCK_PADDING
    const float *start;   // what the result is added to; null for zeros
    int64_t start_stride;
    float *c;
    int32_t *sums; // if not null, takes the result times `scale` in place of `c`
    int64_t stride;
    float scale;
    gs_region upcoming; // prefetched during the block; it may have no rows
} gs_product_block;

// Each returns the float bits of the largest magnitude that it added to the sums.
uint32_t gs_block_blas(const gs_product_block *block);
uint32_t gs_block_avx2(const gs_product_block *block);
uint32_t gs_block_avx512(const gs_product_block *block);
// For these, A's depth is contiguous, and the rows of `b` have GS_SPARSE_COLUMNS.
uint32_t gs_sparse_block_avx2(const gs_product_block *block);
uint32_t gs_sparse_block_avx512(const gs_product_block *block);

// The part of B, as it is stored, that a block needs. Past the end it has no rows.
gs_region gs_part_of_b(const gs_product *product, int64_t first_depth, int64_t most_depth,
                       int64_t first_column, int64_t most_columns);
// Copies such a part to `panel[depth][stride]`.
void gs_fill_panel(gs_simd simd, gs_region b, bool transposed, float *panel, int64_t stride);
// Tells the block that starts here where its result goes, and what it is added to.
void gs_place_result(const gs_product *product, int64_t row, int64_t first_depth, int64_t column,
                     gs_product_block *block);

// gs_multiply for a sparse A, with AVX2 or AVX-512.
void gs_multiply_sparse(gs_simd simd, const gs_product *product);
