// Cuts a product whose A has many zeros into blocks, for the kernel of sparse_rows.h.
//
// The result is computed in parts of MOST_ROWS by GS_SPARSE_COLUMNS. A part runs through the depth
// GS_SPARSE_DEPTH at a time, with its running totals in a workspace.
#include "src/base/numeric.h"
#include "src/nn/product/block.h"

#include <string.h>

#ifdef GS_X86
enum { MOST_ROWS = 128 };

typedef struct {
    _Alignas(64) float panel[GS_SPARSE_DEPTH * GS_SPARSE_COLUMNS];
    float totals[MOST_ROWS * GS_SPARSE_COLUMNS]; // over the depth so far
} workspace;

static gs_region part_of_b(const gs_product *product, int64_t first_depth, int64_t first_column) {
    return gs_part_of_b(product, first_depth, GS_SPARSE_DEPTH, first_column, GS_SPARSE_COLUMNS);
}

// The block that starts here, with its part of B in the panel.
static gs_product_block block_at(gs_simd simd, const gs_product *product, int64_t row,
                                 int64_t first_depth, int64_t column, float *panel) {
    gs_product_block block = {.rows = gs_min(MOST_ROWS, product->rows - row),
                              .columns = gs_min(GS_SPARSE_COLUMNS, product->columns - column),
                              .depth = gs_min(GS_SPARSE_DEPTH, product->depth - first_depth),
                              .a = product->a + row * product->a_row.stride + first_depth,
                              .a_row = product->a_row,
                              .b = panel};
    gs_place_result(product, row, first_depth, column, &block);
    if (block.columns < GS_SPARSE_COLUMNS)
        memset(panel, 0, sizeof(float[GS_SPARSE_DEPTH][GS_SPARSE_COLUMNS]));
    gs_fill_panel(simd, part_of_b(product, first_depth, column), product->b_transposed, panel,
                  GS_SPARSE_COLUMNS);
    return block;
}

// What to fetch during a block: its share of the next rows' sums, or else the next part of B.
static gs_region choose_upcoming(const gs_product *product, int64_t row, int64_t first_depth,
                                 int64_t column) {
    if (!product->sums)
        return first_depth + GS_SPARSE_DEPTH < product->depth
                   ? part_of_b(product, first_depth + GS_SPARSE_DEPTH, column)
                   : part_of_b(product, 0, column + GS_SPARSE_COLUMNS);
    const int64_t next = gs_min(row + MOST_ROWS, product->rows), columns = product->columns;
    const int64_t down = gs_ceil_div(product->depth, GS_SPARSE_DEPTH);
    const gs_region sums = gs_region_of((const float *)product->sums->values + next * columns,
                                        gs_min(MOST_ROWS, product->rows - next) * columns);
    return gs_region_part(sums, gs_ceil_div(columns, GS_SPARSE_COLUMNS) * down,
                          column / GS_SPARSE_COLUMNS * down + first_depth / GS_SPARSE_DEPTH);
}

// The part of the result that starts at this row and column. Only its last block writes there.
static uint32_t compute_part(gs_simd simd, const gs_product *product, int64_t row, int64_t column,
                             workspace *room) {
    uint32_t peak = 0;
    for (int64_t first = 0; first < product->depth; first += GS_SPARSE_DEPTH) {
        gs_product_block block = block_at(simd, product, row, first, column, room->panel);
        if (first)
            block.start = room->totals, block.start_stride = GS_SPARSE_COLUMNS;
        if (first + block.depth < product->depth)
            block.sums = NULL, block.c = room->totals, block.stride = GS_SPARSE_COLUMNS;
        block.upcoming = choose_upcoming(product, row, first, column);
        peak =
            simd == GS_SIMD_AVX512 ? gs_sparse_block_avx512(&block) : gs_sparse_block_avx2(&block);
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
