// The register-blocked kernel, written once for any instruction set.
//
// A tile is up to 8 rows of the result by up to MOST_VECTORS vectors, held in registers. For each
// step of the depth it loads a row of B, broadcasts one value of A for each row, and multiplies and
// adds. So each element of the result is one chain of fused multiply-adds in order of depth, and no
// choice of tiles can change its bits.
//
// The including file defines TARGET, FLOATS (in a vector), MOST_VECTORS, the types `vector`, `mask`
// and `peaks` (the largest magnitudes added to fixed-point sums), and the small functions on them.
#pragma once

#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"
#include "src/nn/product/block.h"

#include <stddef.h>

enum { MOST_ROWS = 8 };

// The first tile copies B to the panel as it goes, which hides the copy behind the arithmetic.
// `height`, `vectors` and `first` are constants where this is inlined, so the totals stay in
// registers. Rows past the block's end repeat its last row and are not stored.
TARGET GS_INLINE peaks tile(const gs_product_block *block, int64_t row, int64_t column, int height,
                            int vectors, bool first, peaks peak) {
    const int64_t last = block->rows - 1, stride = block->stride;
    const mask all = first_few(FLOATS);
    const mask edge = first_few(gs_min(FLOATS, block->columns - column - (vectors - 1) * FLOATS));
    const float *a[MOST_ROWS], *b = (first || !block->panel ? block->b : block->panel) + column;
    float *copy = first ? block->panel + column : NULL;
    vector total[MOST_ROWS][MOST_VECTORS];
    GS_UNROLLED(int i = 0; i < height; i++) {
        const int64_t at = gs_min(row + i, last);
        a[i] = block->a + gs_offset_at(block->a_row, at);
        GS_UNROLLED(int j = 0; j < vectors; j++) {
            const int64_t across = column + j * FLOATS;
            total[i][j] = block->start ? load_some(block->start + at * block->start_stride + across,
                                                   j + 1 < vectors ? all : edge)
                                       : broadcast(0);
            if (block->sums)
                __builtin_prefetch(block->sums + at * stride + across, 1);
        }
    }
    const int64_t b_stride = block->b_stride, panel_stride = block->panel_stride;
    const int64_t *k = block->a_depth, *end = k + block->depth;
#pragma GCC unroll 4
    do {
        vector from_b[MOST_VECTORS];
        GS_UNROLLED(int j = 0; j < vectors; j++) {
            from_b[j] = first ? load_some(b + j * FLOATS, j + 1 < vectors ? all : edge)
                              : load(b + j * FLOATS);
            if (first)
                store_some(copy + j * FLOATS, from_b[j], all);
        }
        GS_UNROLLED(int i = 0; i < height; i++) {
            const vector from_a = broadcast(a[i][*k]);
            GS_UNROLLED(int j = 0; j < vectors; j++) {
                total[i][j] = multiply_add(from_a, from_b[j], total[i][j]);
            }
        }
        b += first ? b_stride : panel_stride;
        if (first)
            copy += panel_stride;
    } while (++k < end);
    int32_t *const sums = block->sums;
    float *const c = block->c;
    const vector scale = broadcast(block->scale);
    GS_UNROLLED(int i = 0; i < height; i++) {
        if (row + i > last)
            break;
        GS_UNROLLED(int j = 0; j < vectors; j++) {
            const int64_t at = (row + i) * stride + column + j * FLOATS;
            const mask some = j + 1 < vectors ? all : edge;
            if (sums)
                peak = add_rounded(sums + at, total[i][j] * scale, some, peak);
            else
                store_some(c + at, total[i][j], some);
        }
    }
    return peak;
}

GS_INLINE void prefetch_rows(const gs_region *region, int64_t first, int64_t count) {
    for (int64_t row = first; row < gs_min(first + count, region->rows); row++)
        gs_prefetch(region->values + row * region->stride, region->columns);
}

TARGET GS_INLINE peaks tiles(const gs_product_block *block, int64_t column, int vectors,
                             peaks peak) {
    const int height = vectors == MOST_VECTORS ? 6 : MOST_ROWS;
    const int64_t ahead = column ? 0
                                 : gs_ceil_div(block->upcoming.rows,
                                               gs_max(1, block->rows / height - !!block->panel));
    const int64_t copying_rows = block->panel ? height : 0;
    if (copying_rows)
        peak = tile(block, 0, column, height, vectors, true, peak);
    int64_t row = copying_rows;
    for (; block->rows - row > 4; row += height) {
        prefetch_rows(&block->upcoming, (row - copying_rows) / height * ahead, ahead);
        peak = tile(block, row, column, height, vectors, false, peak);
    }
    if (block->rows - row > 2)
        return tile(block, row, column, 4, vectors, false, peak);
    return row < block->rows ? tile(block, row, column, 2, vectors, false, peak) : peak;
}

TARGET GS_INLINE uint32_t all_tiles(const gs_product_block *block) {
    peaks peak = {0};
    for (int64_t column = 0; column < block->columns; column += MOST_VECTORS * FLOATS) {
        const int64_t vectors = gs_ceil_div(block->columns - column, FLOATS);
        peak = vectors >= MOST_VECTORS ? tiles(block, column, MOST_VECTORS, peak)
               : vectors == 1          ? tiles(block, column, 1, peak)
               : vectors == 2          ? tiles(block, column, 2, peak)
                                       : tiles(block, column, MOST_VECTORS - 1, peak);
    }
    return largest(peak);
}
