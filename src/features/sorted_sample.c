#include "src/features/sorted_sample.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"

#include <string.h>

// Cuts the series into GS_SAMPLE_SIZE equal intervals and takes one value from each. The offset
// within the interval advances by the golden ratio (158/256), so that the sample cannot fall on the
// same weekday or hour every time.
static void spread_sample(const float *values, int64_t count, float *picked) {
#pragma GCC unroll 128
    for (uint64_t i = 0; i < GS_SAMPLE_SIZE; i++)
        picked[i] = values[(i * 256 + i * 158 % 256) * (uint64_t)count / (GS_SAMPLE_SIZE * 256)];
}

// A rank sort: each value goes to the index that equals the number of smaller values. At this size,
// counting with vectors and no branches is several times as fast as a comparison sort.
static void sort_by_rank(const float *picked, int size, float *sorted) {
    enum { GROUP = 16 };
    for (int i = 0; i < size; i++)
        sorted[i] = -INFINITY;
    for (int first = 0; first < size; first += GROUP) {
        int32_t smaller[GROUP] = {0};
        for (int other = 0; other < size; other++)
#pragma GCC unroll 1
            for (int lane = 0; lane < GROUP; lane++)
                smaller[lane] += picked[other] < picked[first + lane];
        for (int lane = 0; lane < gs_min(GROUP, size - first); lane++)
            sorted[smaller[lane]] = picked[first + lane];
    }
    // Equal values all went to one index. Copy them into the empty places that follow it.
    for (int i = 1; i < size; i++)
        sorted[i] = sorted[i] > sorted[i - 1] ? sorted[i] : sorted[i - 1];
}

#ifdef GS_X86
#include <immintrin.h>

enum { LANES = 8 };

// One layer of the network: it orders each value i with the value i ^ `partner`. `top` is the
// highest bit of `partner`, and so is clear in the place that gets the smaller of the two.
GS_AVX2 GS_INLINE void order_pairs(__m256 *values, int vectors, int partner, int top) {
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const __m256i across = _mm256_xor_si256(lanes, _mm256_set1_epi32(partner / vectors));
    const __m256 is_lower = _mm256_castsi256_ps(_mm256_cmpeq_epi32(
        _mm256_and_si256(lanes, _mm256_set1_epi32(top / vectors)), _mm256_setzero_si256()));
#pragma GCC unroll 16
    for (int v = 0; v < vectors; v++) {
        const int other = v ^ partner % vectors;
        if (other < v)
            continue;
        const __m256 theirs =
            top < vectors ? values[other] : _mm256_permutevar8x32_ps(values[other], across);
        const __m256 low = _mm256_min_ps(values[v], theirs),
                     high = _mm256_max_ps(values[v], theirs);
        values[other] =
            top < vectors ? high
                          : _mm256_permutevar8x32_ps(_mm256_blendv_ps(low, high, is_lower), across);
        values[v] = top < vectors ? low : _mm256_blendv_ps(high, low, is_lower);
    }
}

// Batcher's bitonic sort of 2^`bits` values. Value i lies in the lane i / vectors of the vector
// i % vectors, so that most layers compare whole vectors and need no shuffle.
GS_AVX2 GS_INLINE void sort_by_network(const float *picked, int bits, float *sorted) {
    const int vectors = (1 << bits) / LANES;
    __m256 values[GS_SAMPLE_SIZE / LANES];
#pragma GCC unroll 16
    for (int v = 0; v < vectors; v++)
        values[v] = _mm256_loadu_ps(picked + v * LANES);
#pragma GCC unroll 7
    for (int merge = 0; merge < bits; merge++) {
        order_pairs(values, vectors, (2 << merge) - 1, 1 << merge);
#pragma GCC unroll 6
        for (int bit = merge - 1; bit >= 0; bit--)
            order_pairs(values, vectors, 1 << bit, 1 << bit);
    }
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v += 4) {
        // Transposes each half of four vectors.
        const __m256 a = _mm256_unpacklo_ps(values[v], values[v + 1]),
                     b = _mm256_unpacklo_ps(values[v + 2], values[v + 3]),
                     c = _mm256_unpackhi_ps(values[v], values[v + 1]),
                     d = _mm256_unpackhi_ps(values[v + 2], values[v + 3]);
        const __m256 runs[] = {_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(a, b, 0xee),
                               _mm256_shuffle_ps(c, d, 0x44), _mm256_shuffle_ps(c, d, 0xee)};
        for (int lane = 0; lane < 4; lane++)
            _mm256_storeu2_m128(sorted + (lane + 4) * vectors + v, sorted + lane * vectors + v,
                                runs[lane]);
    }
}

GS_AVX2 static void sort_avx2(const float *picked, int size, float *sorted) {
    if (size <= 32)
        sort_by_network(picked, 5, sorted);
    else if (size <= 64)
        sort_by_network(picked, 6, sorted);
    else
        sort_by_network(picked, 7, sorted);
}
#endif

void gs_sort_sample(const float *values, int64_t count, gs_sorted_sample *sample) {
    float picked[GS_SAMPLE_SIZE];
    sample->count = (int)gs_min(count, GS_SAMPLE_SIZE);
    if (count > GS_SAMPLE_SIZE) {
        spread_sample(values, count, picked);
    } else {
        for (int i = 0; i < GS_SAMPLE_SIZE; i++)
            picked[i] = INFINITY;
        memcpy(picked, values, (size_t)count * sizeof *values);
    }
#ifdef GS_X86
    if (gs_arrays_use_avx2()) {
        sort_avx2(picked, sample->count, sample->values);
        return;
    }
#endif
    sort_by_rank(picked, sample->count, sample->values);
}

float gs_quantile(const gs_sorted_sample *sample, float share) {
    if (!sample->count)
        return NAN;
    const float place = share * (float)(sample->count - 1);
    const int below = (int)place, above = (int)gs_min(below + 1, sample->count - 1);
    return sample->values[below] +
           (place - (float)below) * (sample->values[above] - sample->values[below]);
}
