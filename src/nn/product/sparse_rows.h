// The kernel that skips the zeros of A. It makes a bit mask of a row's non-zero values, and visits
// only those. It takes one row at a time, so every multiply-add loads its own vector of B, which
// must therefore be in L1. The sums are those of tiles.h without their zero terms, so the bits are
// the same. The including file also defines `nonzero_bits`.
#pragma once

#include "src/nn/product/tiles.h"

enum { SPARSE_VECTORS = 8, ROWS_AHEAD = 4 };

TARGET GS_INLINE mask part_of(int64_t count, int vector_index) {
    return first_few(gs_clamp(count - vector_index * FLOATS, 0, FLOATS));
}

TARGET GS_INLINE uint64_t find_nonzeros(const float *a, int64_t depth) {
    uint64_t nonzeros = 0;
    GS_UNROLLED(int j = 0; j < GS_SPARSE_DEPTH / FLOATS; j++) {
        nonzeros |= (uint64_t)nonzero_bits(load_some(a + j * FLOATS, part_of(depth, j)))
                    << j * FLOATS;
    }
    return nonzeros;
}

TARGET GS_INLINE peaks sparse_row(const gs_product_block *block, int64_t row, uint64_t nonzeros,
                                  int64_t column, int64_t columns, peaks peak) {
    const float *a = block->a + row * block->a_row.stride, *panel = block->b + column;
    const int64_t start = row * block->start_stride + column;
    const int64_t at = row * block->stride + column;
    vector total[SPARSE_VECTORS];
    GS_UNROLLED(int j = 0; j < SPARSE_VECTORS; j++) {
        total[j] = block->start ? load_some(block->start + start + j * FLOATS, part_of(columns, j))
                                : broadcast(0);
    }
    for (; nonzeros; nonzeros &= nonzeros - 1) {
        const uint64_t k = (uint64_t)__builtin_ctzll(nonzeros);
        const float *b = panel + k * GS_SPARSE_COLUMNS;
        GS_UNROLLED(int j = 0; j < SPARSE_VECTORS; j++) {
            total[j] = multiply_add(broadcast(a[k]), load(b + j * FLOATS), total[j]);
        }
    }
    GS_UNROLLED(int j = 0; j < SPARSE_VECTORS; j++) {
        if (block->sums)
            peak = add_rounded(block->sums + at + j * FLOATS, total[j] * broadcast(block->scale),
                               part_of(columns, j), peak);
        else
            store_some(block->c + at + j * FLOATS, total[j], part_of(columns, j));
    }
    return peak;
}

// A row's mask is computed one row early, so that it is ready when its loop begins.
TARGET GS_INLINE peaks sparse_rows(gs_product_block block, int64_t depth, int64_t column,
                                   int64_t columns, peaks peak) {
    const int64_t last = block.rows - 1, a_stride = block.a_row.stride;
    const int64_t ahead = column ? 0 : gs_ceil_div(block.upcoming.rows, block.rows);
    const float *result = (block.sums ? (const float *)block.sums : block.c) + column;
    uint64_t next = find_nonzeros(block.a, depth);
    for (int64_t row = 0; row <= last; row++) {
        const uint64_t nonzeros = next;
        const int64_t later = gs_min(row + ROWS_AHEAD, last);
        next = find_nonzeros(block.a + gs_min(row + 1, last) * a_stride, depth);
        gs_prefetch(block.a + later * a_stride, depth);
        if (block.stride != GS_SPARSE_COLUMNS)
            gs_prefetch(result + later * block.stride, columns);
        prefetch_rows(&block.upcoming, row * ahead, ahead);
        peak = sparse_row(&block, row, nonzeros, column, columns, peak);
    }
    return peak;
}

TARGET GS_INLINE uint32_t all_sparse_rows(const gs_product_block *block) {
    enum { WIDTH = SPARSE_VECTORS * FLOATS };
    peaks peak = {0};
    for (int64_t column = 0; column < block->columns; column += WIDTH)
        peak = block->depth == GS_SPARSE_DEPTH && block->columns - column >= WIDTH
                   ? sparse_rows(*block, GS_SPARSE_DEPTH, column, WIDTH, peak)
                   : sparse_rows(*block, block->depth, column, block->columns - column, peak);
    return largest(peak);
}
