#include "src/tree/tile.h"

#include "src/base/numeric.h"

#include <string.h>

#ifdef GS_X86
#include <immintrin.h>

enum { SIDE = GS_TILE_FEATURES, FETCHED_AHEAD = 2 * SIDE };

// Moves the lowest bit of each value's position to the top. Four such moves transpose a square.
GS_AVX512 GS_INLINE void deal_out(const __m512 *from, __m512 *to) {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    const __m512i odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
    for (int i = 0; i < SIDE / 2; i++) {
        to[i] = _mm512_permutex2var_ps(from[2 * i], even, from[2 * i + 1]);
        to[SIDE / 2 + i] = _mm512_permutex2var_ps(from[2 * i], odd, from[2 * i + 1]);
    }
}

GS_AVX512 static void load_avx512(const gs_rows *rows, int64_t first_row, int64_t first_feature,
                                  int64_t features_left, gs_tile tile) {
    const __mmask16 present = (__mmask16)((1u << gs_min(SIDE, features_left)) - 1);
    const int64_t ahead = gs_min(FETCHED_AHEAD, features_left);
    for (int first = 0; first < GS_TILE_ROWS; first += SIDE) {
        __m512 square[2][SIDE];
        for (int i = 0; i < SIDE; i++) {
            const float *row = gs_row(rows, first_row + first + i) + first_feature;
            __builtin_prefetch(row + ahead, 0, 2);
            square[0][i] = _mm512_maskz_loadu_ps(present, row);
        }
        deal_out(square[0], square[1]);
        deal_out(square[1], square[0]);
        deal_out(square[0], square[1]);
        deal_out(square[1], square[0]);
        for (int f = 0; f < SIDE; f++)
            _mm512_store_ps(&tile[f][first], square[0][f]);
    }
}
#endif

void gs_load_tile(gs_simd simd, const gs_rows *rows, int64_t first_row, int64_t first_feature,
                  int64_t features, gs_tile tile) {
    const int64_t height = gs_min(GS_TILE_ROWS, rows->count - first_row);
    const int64_t width = gs_min(GS_TILE_FEATURES, features - first_feature);
#ifdef GS_X86
    if (simd == GS_SIMD_AVX512 && height == GS_TILE_ROWS) {
        load_avx512(rows, first_row, first_feature, features - first_feature, tile);
        return;
    }
#endif
    (void)simd;
    if (height < GS_TILE_ROWS || width < GS_TILE_FEATURES)
        memset(tile, 0, sizeof(gs_tile));
    for (int64_t i = 0; i < height; i++) {
        const float *row = gs_row(rows, first_row + i) + first_feature;
        for (int64_t f = 0; f < width; f++)
            tile[f][i] = row[f];
    }
}
