// A piece of a product that fits in the first-level cache, and the kernels that compute one.
#pragma once

#include "nn/product.h"

enum { GS_BLOCK_DEPTH = 160, GS_BLOCK_COLUMNS = 64, GS_BLOCK_PADDING = 16 };

typedef struct {
    const float *values;
    int64_t rows, columns, stride;
} gs_region;

typedef struct {
    int64_t rows, columns, depth;
    const float *a;
    gs_axis a_row;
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
    gs_region next_b; // fetched towards the cache meanwhile; it may have no rows
} gs_block;

// Each returns the bits of the largest magnitude that it added to the sums.
uint32_t gs_block_blas(const gs_block *block);
uint32_t gs_block_avx2(const gs_block *block);
uint32_t gs_block_avx512(const gs_block *block);
