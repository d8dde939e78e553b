#include "src/features/packing.h"

#include "src/base/simd.h"
#include "src/features/arrays.h"

#ifdef GS_X86
#include <immintrin.h>

// Two tables, by the mask of the readings among eight steps. Each entry has eight bytes: the steps
// of those readings, and the number of readings up to and including each step.
#define BITS_BELOW(mask, i) __builtin_popcount((mask) & ((1 << (i)) - 1))
#define STEP_BYTE(mask, i) ((uint64_t)((mask) >> (i)&1) * (i) << 8 * BITS_BELOW(mask, i))
#define COUNT_BYTE(mask, i) ((uint64_t)BITS_BELOW(mask, (i) + 1) << 8 * (i))
#define ENTRY(byte, m)                                                                             \
    (byte(m, 0) | byte(m, 1) | byte(m, 2) | byte(m, 3) | byte(m, 4) | byte(m, 5) | byte(m, 6) |    \
     byte(m, 7))
#define FOUR(byte, m)                                                                              \
    ENTRY(byte, m), ENTRY(byte, (m) + 1), ENTRY(byte, (m) + 2), ENTRY(byte, (m) + 3)
#define SIXTEEN(byte, m)                                                                           \
    FOUR(byte, m), FOUR(byte, (m) + 4), FOUR(byte, (m) + 8), FOUR(byte, (m) + 12)
#define QUARTER(byte, m)                                                                           \
    SIXTEEN(byte, m), SIXTEEN(byte, (m) + 16), SIXTEEN(byte, (m) + 32), SIXTEEN(byte, (m) + 48)
#define TABLE(byte) QUARTER(byte, 0), QUARTER(byte, 64), QUARTER(byte, 128), QUARTER(byte, 192)
static const uint64_t STEPS[256] = {TABLE(STEP_BYTE)}, COUNTS[256] = {TABLE(COUNT_BYTE)};

GS_AVX2 GS_INLINE __m256i widen(const uint64_t *entry) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)entry));
}

// Both take eight steps at a time. `end - first` is a multiple of that.
GS_AVX2 static int32_t pack_avx2(const float *series, int64_t first, int64_t end, float *packed,
                                 gs_reading_places places) {
    int32_t count = 0;
    for (int64_t t = first; t < end; t += 8) {
        const __m256 values = _mm256_loadu_ps(series + t);
        const int mask = _mm256_movemask_ps(_mm256_cmp_ps(values, values, _CMP_ORD_Q));
        const __m256i steps = widen(&STEPS[mask]);
        _mm256_storeu_ps(packed + count, _mm256_permutevar8x32_ps(values, steps));
        if (places.step) {
            _mm256_storeu_si256((__m256i *)(places.step + count),
                                _mm256_add_epi32(steps, _mm256_set1_epi32((int32_t)t)));
            _mm256_storeu_si256((__m256i *)(places.before + t + 1),
                                _mm256_add_epi32(widen(&COUNTS[mask]), _mm256_set1_epi32(count)));
        }
        count += __builtin_popcount(mask);
    }
    return count;
}

GS_AVX2 static void unpack_avx2(const float *packed, const int32_t *before, int64_t first,
                                int64_t end, float *series) {
    for (int64_t t = first; t < end; t += 8) {
        const __m256i places = _mm256_loadu_si256((const __m256i *)(before + t));
        const __m256i is_gap =
            _mm256_cmpeq_epi32(places, _mm256_loadu_si256((const __m256i *)(before + t + 1)));
        const __m256 values =
            _mm256_permutevar8x32_ps(_mm256_loadu_ps(packed + before[t]),
                                     _mm256_sub_epi32(places, _mm256_set1_epi32(before[t])));
        _mm256_storeu_ps(series + t, _mm256_andnot_ps(_mm256_castsi256_ps(is_gap), values));
    }
}
#endif

int64_t gs_pack_series(const float *series, int64_t first, int64_t end, float *packed,
                       const gs_reading_places *places) {
    const gs_reading_places noted = places ? *places : (gs_reading_places){0};
    int64_t t = first;
    int32_t count = 0;
#ifdef GS_X86
    if (gs_arrays_use_avx2()) {
        t += (end - first) / 8 * 8;
        count = pack_avx2(series, first, t, packed, noted);
    }
#endif
    if (places)
        noted.before[first] = 0;
    for (; t < end; t++) {
        const int32_t place = count;
        count += !isnan(series[t]);
        packed[place] = series[t];
        if (places)
            noted.step[place] = (int32_t)t, noted.before[t + 1] = count;
    }
    return count;
}

void gs_unpack_series(const float *packed, const int32_t *before, int64_t first, int64_t end,
                      float *series) {
    int64_t t = first;
#ifdef GS_X86
    if (gs_arrays_use_avx2()) {
        t += (end - first) / 8 * 8;
        unpack_avx2(packed, before, first, t, series);
    }
#endif
    for (; t < end; t++)
        series[t] = before[t + 1] > before[t] ? packed[before[t]] : 0;
}
