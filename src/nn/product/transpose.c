#include "src/base/numeric.h"
#include "src/nn/product.h"

#ifdef GS_X86
#include <immintrin.h>

enum { TILE_ROWS = 8, TILE_COLUMNS = 4 };

GS_AVX2 GS_INLINE void transpose_tile(const float *from, int64_t from_stride, float *to,
                                      int64_t to_stride) {
    __m256 pair[4]; // rows i and i + 4
    for (int i = 0; i < 4; i++)
        pair[i] = _mm256_loadu2_m128(from + (i + 4) * from_stride, from + i * from_stride);
    const __m256 left_01 = _mm256_unpacklo_ps(pair[0], pair[1]);
    const __m256 left_23 = _mm256_unpacklo_ps(pair[2], pair[3]);
    const __m256 right_01 = _mm256_unpackhi_ps(pair[0], pair[1]);
    const __m256 right_23 = _mm256_unpackhi_ps(pair[2], pair[3]);
    _mm256_storeu_ps(to, _mm256_shuffle_ps(left_01, left_23, 0x44));
    _mm256_storeu_ps(to + to_stride, _mm256_shuffle_ps(left_01, left_23, 0xee));
    _mm256_storeu_ps(to + 2 * to_stride, _mm256_shuffle_ps(right_01, right_23, 0x44));
    _mm256_storeu_ps(to + 3 * to_stride, _mm256_shuffle_ps(right_01, right_23, 0xee));
}

// The last tile of each direction overlaps the one before it.
GS_AVX2 static void transpose_by_tiles(const float *from, int64_t from_stride, int64_t rows,
                                       int64_t columns, float *to, int64_t to_stride) {
    for (int64_t i = 0; i < rows; i += TILE_ROWS)
        for (int64_t j = 0; j < columns; j += TILE_COLUMNS) {
            const int64_t row = gs_min(i, rows - TILE_ROWS);
            const int64_t column = gs_min(j, columns - TILE_COLUMNS);
            transpose_tile(from + row * from_stride + column, from_stride,
                           to + column * to_stride + row, to_stride);
        }
}
#endif

void gs_transpose(gs_simd simd, const float *from, int64_t from_stride, int64_t rows,
                  int64_t columns, float *to, int64_t to_stride) {
#ifdef GS_X86
    if (simd != GS_SIMD_PLAIN && rows >= TILE_ROWS && columns >= TILE_COLUMNS) {
        transpose_by_tiles(from, from_stride, rows, columns, to, to_stride);
        return;
    }
#endif
    (void)simd;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            to[column * to_stride + row] = from[row * from_stride + column];
}
