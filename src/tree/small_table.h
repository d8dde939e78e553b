// Looks up 16 floats at once in a table of 16 to 128, which must be aligned to 64 bytes.
// Permutations do this several times as fast as a gather. Indices are taken modulo the table's
// size.
#pragma once

#include "src/base/simd.h"

#ifdef GS_X86
#include <immintrin.h>

GS_AVX512 GS_INLINE __m512 gs_pick_of_16(const float *table, __m512i index) {
    return _mm512_permutexvar_ps(index, _mm512_load_ps(table));
}

GS_AVX512 GS_INLINE __m512 gs_pick_of_32(const float *table, __m512i index) {
    return _mm512_permutex2var_ps(_mm512_load_ps(table), index, _mm512_load_ps(table + 16));
}

GS_AVX512 GS_INLINE __m512 gs_pick_of_64(const float *table, __m512i index) {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(index, _mm512_set1_epi32(32)),
                                gs_pick_of_32(table, index), gs_pick_of_32(table + 32, index));
}

GS_AVX512 GS_INLINE __m512 gs_pick_of_128(const float *table, __m512i index) {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(index, _mm512_set1_epi32(64)),
                                gs_pick_of_64(table, index), gs_pick_of_64(table + 64, index));
}
#endif
