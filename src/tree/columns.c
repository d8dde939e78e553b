#include "tree/columns.h"

#include "base/numeric.h"
#include "base/simd.h"

enum { BLOCK_ROWS = 1024, LINE = 64 };

gs_columns gs_bin_columns(gs_pool *pool, const gs_bins *bins, const gs_rows *rows) {
    const int64_t stride = gs_cache_stride(rows->count);
    uint8_t *bytes = GS_NEW(pool, uint8_t, (bins->features * stride + BLOCK_ROWS));
    gs_bin_rows(bins, rows, bytes, 1, stride);
    return (gs_columns){rows->count, bins->features, stride, bytes};
}

// Works in whole cache lines, to which columns are padded, and fetches those of the next block.
GS_INLINE void move_down(uint16_t *restrict at, const uint8_t *restrict bin, int64_t count,
                         uint16_t node, uint16_t left, gs_cut cut) {
    const uint16_t right = left + 1;
    for (const uint8_t *end = bin + count; bin < end; bin += LINE, at += LINE) {
        __builtin_prefetch(bin + BLOCK_ROWS, 0, 2);
        for (int i = 0; i < LINE; i++) {
            const uint16_t child = gs_cut_goes_right(cut, bin[i]) ? right : left;
            at[i] = at[i] == node ? child : at[i];
        }
    }
}

GS_VECTORISED static void add_to_block(const gs_columns *columns, const gs_grown_node *nodes,
                                       int64_t count, int64_t first, float *restrict scores) {
    const int64_t rows = gs_min(BLOCK_ROWS, columns->rows - first);
    _Alignas(64) uint16_t at[BLOCK_ROWS] = {0};
    for (int64_t n = 0; n < count; n++)
        if (nodes[n].left)
            move_down(at, gs_column(columns, nodes[n].cut.feature) + first, rows, (uint16_t)n,
                      (uint16_t)nodes[n].left, nodes[n].cut);
    for (int64_t i = 0; i < rows; i++)
        scores[first + i] += nodes[at[i]].value;
}

void gs_add_grown_tree(const gs_columns *columns, const gs_grown_node *nodes, int64_t count,
                       float *scores) {
    for (int64_t first = 0; first < columns->rows; first += BLOCK_ROWS)
        add_to_block(columns, nodes, count, first, scores);
}
