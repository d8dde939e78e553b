#include "tree/tile.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum { VALUES = GS_TILE_FEATURES * GS_TILE_ROWS, FETCHED_AHEAD = 2 * GS_TILE_FEATURES };

// Moves the lowest bit of each value's position to the top. Four such moves transpose a tile.
GS_INLINE void deal_out(const float *restrict from, float *restrict to) {
    for (int i = 0; i < VALUES / 2; i++) {
        to[i] = from[2 * i];
        to[VALUES / 2 + i] = from[2 * i + 1];
    }
}

GS_VECTORISED void gs_load_tile(const gs_rows *rows, int64_t first_row, int64_t first_feature,
                                int64_t features, gs_tile tile) {
    _Alignas(64) float by_row[2][VALUES];
    const int64_t height = gs_min(GS_TILE_ROWS, rows->count - first_row);
    const int64_t width = gs_min(GS_TILE_FEATURES, features - first_feature);
    if (height < GS_TILE_ROWS || width < GS_TILE_FEATURES)
        memset(by_row[0], 0, sizeof by_row[0]);
    for (int64_t i = 0; i < height; i++) {
        const float *row = gs_row(rows, first_row + i) + first_feature;
        __builtin_prefetch(row + gs_min(FETCHED_AHEAD, features - first_feature), 0, 2);
        if (width == GS_TILE_FEATURES)
            memcpy(by_row[0] + i * GS_TILE_FEATURES, row, GS_TILE_FEATURES * sizeof *row);
        else
            memcpy(by_row[0] + i * GS_TILE_FEATURES, row, width * sizeof *row);
    }
    deal_out(by_row[0], by_row[1]);
    deal_out(by_row[1], by_row[0]);
    deal_out(by_row[0], by_row[1]);
    deal_out(by_row[1], (float *)tile);
}
