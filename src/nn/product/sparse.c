// Cuts a product whose A has many zeros into blocks.
#include "base/numeric.h"
#include "nn/product/block.h"

#include <math.h>
#include <string.h>

#ifdef GS_X86
enum { MOST_ROWS = 128 };

typedef struct {
    _Alignas(64) float panel[GS_SPARSE_DEPTH][GS_SPARSE_COLUMNS];
    float totals[MOST_ROWS][GS_SPARSE_COLUMNS]; // over the depth so far
    float bias[GS_SPARSE_COLUMNS];
} workspace;

static gs_region part_of_b(const gs_product *product, int64_t first_depth, int64_t first_column) {
    return gs_part_of_b(product, first_depth, GS_SPARSE_DEPTH, first_column, GS_SPARSE_COLUMNS);
}

// The part of the result that starts at this row and column, over the whole depth.
static uint32_t compute_part(gs_simd simd, const gs_product *product, int64_t row, int64_t column,
                             workspace *room) {
    gs_block block = {.rows = gs_min(MOST_ROWS, product->rows - row),
                      .columns = gs_min(GS_SPARSE_COLUMNS, product->columns - column),
                      .a_row = product->a_row,
                      .b = room->panel[0],
                      .start = room->bias,
                      .c = room->totals[0],
                      .stride = GS_SPARSE_COLUMNS};
    if (block.columns < GS_SPARSE_COLUMNS)
        memset(room->panel, 0, sizeof room->panel);
    memset(room->bias, 0, sizeof room->bias);
    if (product->bias)
        memcpy(room->bias, product->bias + column, (size_t)block.columns * sizeof(float));
    uint32_t peak = 0;
    for (int64_t first = 0; first < product->depth; first += GS_SPARSE_DEPTH) {
        block.a = product->a + row * product->a_row.stride + first;
        block.depth = gs_min(GS_SPARSE_DEPTH, product->depth - first);
        block.upcoming = part_of_b(product, first + block.depth, column);
        if (first + block.depth == product->depth) {
            block.upcoming = part_of_b(product, 0, column + GS_SPARSE_COLUMNS);
            gs_aim_at_result(product, row, column, &block);
        }
        gs_fill_panel(simd, part_of_b(product, first, column), product->b_transposed,
                      room->panel[0], GS_SPARSE_COLUMNS);
        peak =
            simd == GS_SIMD_AVX512 ? gs_sparse_block_avx512(&block) : gs_sparse_block_avx2(&block);
        block.start = room->totals[0];
        block.start_stride = GS_SPARSE_COLUMNS;
    }
    return peak;
}

void gs_multiply_sparse(gs_simd simd, const gs_product *product) {
    workspace room;
    uint32_t peak = 0;
    for (int64_t row = 0; row < product->rows; row += MOST_ROWS)
        for (int64_t column = 0; column < product->columns; column += GS_SPARSE_COLUMNS)
            peak = (uint32_t)gs_max(peak, compute_part(simd, product, row, column, &room));
    if (product->sums)
        gs_sums_raise_bound(product->sums, peak);
}
#endif
