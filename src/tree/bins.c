#include "tree/bins.h"

#include "base/numeric.h"
#include "tree/float_order.h"
#include "tree/tile.h"

#include <float.h>
#include <math.h>

#ifdef GS_X86
#include <immintrin.h>
#endif

enum { DIGIT_BITS = 11, DIGITS = 3, DIGIT_VALUES = 1 << DIGIT_BITS };
enum { SEARCHES_AT_ONCE = 8 };

static uint32_t digit_of(uint32_t key, int digit) {
    return key >> digit * DIGIT_BITS & (DIGIT_VALUES - 1);
}

// Returns whichever of the two buffers holds the result.
static const uint32_t *radix_sort(uint32_t *keys, uint32_t *spare, int64_t count) {
    uint32_t next[DIGITS][DIGIT_VALUES + 1] = {{0}};
    for (int64_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit][digit_of(keys[i], digit) + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int value = 1; value < DIGIT_VALUES; value++)
            next[digit][value] += next[digit][value - 1];
        for (int64_t i = 0; i < count; i++)
            spare[next[digit][digit_of(keys[i], digit)]++] = keys[i];
        uint32_t *const sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

// Where each run of equal keys starts, and then where the last one ends. Returns the count of runs.
static int64_t find_runs(const uint32_t *sorted, int64_t count, uint32_t *start) {
    int64_t runs = 0;
    for (int64_t i = 0; i < count; i++) {
        start[runs] = (uint32_t)i;
        runs += i == 0 || sorted[i] != sorted[i - 1];
    }
    start[runs] = (uint32_t)count;
    return runs;
}

static float edge_between(float low, float high) {
    const float middle = low / 2 + high / 2;
    return fmaxf(middle >= low && middle < high ? middle : low, -FLT_MAX);
}

static void cut_runs(const uint32_t *sorted, const uint32_t *start, int64_t runs, int most_bins,
                     gs_feature_bins *bins) {
    const int64_t frequent = gs_ceil_div(start[runs], most_bins);
    int64_t rare_left = start[runs], rare_bins = most_bins, held = 0;
    for (int64_t run = 0; run < runs; run++)
        if (start[run + 1] - start[run] >= frequent) {
            rare_left -= start[run + 1] - start[run];
            rare_bins--;
        }
    for (int64_t run = 0; run + 1 < runs && bins->last_bin < most_bins; run++) {
        const uint32_t end = start[run + 1];
        if (end - start[run] < frequent) {
            held += end - start[run];
            const bool bins_to_spare = runs - run <= most_bins - bins->last_bin + 1;
            if (held * rare_bins < rare_left && start[run + 2] - end < frequent && !bins_to_spare)
                continue;
            rare_left -= held;
            rare_bins--;
            held = 0;
        }
        bins->upper[bins->last_bin++] =
            edge_between(gs_order_float(sorted[end - 1]), gs_order_float(sorted[end]));
    }
}

gs_feature_bins gs_choose_bins(const float *sample, int64_t count, int64_t stride, int most_bins) {
    GS_SCRATCH(scratch);
    uint32_t *keys = GS_NEW(scratch, uint32_t, 2 * count + 1), *spare = keys + count + 1;
    int64_t present = 0;
    for (int64_t i = 0; i < count; i++) {
        keys[present] = gs_float_order(sample[i * stride]);
        present += !isnan(sample[i * stride]);
    }
    _Static_assert(DIGITS % 2 == 1, "the sort ends in the spare buffer, which frees the keys");
    const uint32_t *sorted = radix_sort(keys, spare, present);
    gs_feature_bins bins = {.upper = {-INFINITY}, .last_bin = 1};
    for (int bin = 1; bin < GS_BIN_SLOTS; bin++)
        bins.upper[bin] = INFINITY;
    cut_runs(sorted, keys, find_runs(sorted, present, keys), most_bins, &bins);
    return bins;
}

// Fills `bin[GS_TILE_ROWS]` for one feature.
typedef void block_search(const float *upper, const float *values, uint8_t *bin);

// Several binary searches advance together, since each is a chain of dependent loads.
static void search_plain(const float *upper, const float *values, uint8_t *bin) {
    for (int first = 0; first < GS_TILE_ROWS; first += SEARCHES_AT_ONCE) {
        uint64_t below[SEARCHES_AT_ONCE] = {0};
#pragma GCC unroll 8
        for (uint64_t step = GS_BIN_SLOTS / 2; step; step /= 2)
            for (int i = 0; i < SEARCHES_AT_ONCE; i++)
                below[i] += (values[first + i] > upper[below[i] + step]) * step;
        for (int i = 0; i < SEARCHES_AT_ONCE; i++)
            bin[first + i] = (uint8_t)(below[i] + !isnan(values[first + i]));
    }
}

#ifdef GS_X86
// One comparison finds a run of 16 edges, and a second the edge within it.
GS_AVX512 static void search_avx512(const float *upper, const float *values, uint8_t *bin) {
    float run_start[16];
    for (int run = 0; run < 16; run++)
        run_start[run] = run < 15 ? upper[16 * (run + 1)] : INFINITY;
    const __m512 runs = _mm512_loadu_ps(run_start);
    for (int i = 0; i < GS_TILE_ROWS; i++) {
        const __m512 value = _mm512_set1_ps(values[i]);
        const int start = 16 * _mm_popcnt_u32(_mm512_cmp_ps_mask(value, runs, _CMP_GT_OQ));
        const __m512 edges = _mm512_loadu_ps(upper + start);
        const unsigned above = _mm512_cmp_ps_mask(value, edges, _CMP_GT_OQ);
        // Even minus infinity counts as above the first edge.
        bin[i] = (uint8_t)(start + _mm_popcnt_u32(above | !isnan(values[i])));
    }
}
#endif

static block_search *best_search(void) {
#ifdef GS_X86
    if (gs_simd_level() == GS_SIMD_AVX512)
        return search_avx512;
#endif
    return search_plain;
}

void gs_bin_rows(const gs_bins *bins, const gs_rows *rows, uint8_t *out, int64_t row_stride,
                 int64_t feature_stride) {
    block_search *const search = best_search();
    _Alignas(64) gs_tile tile;
    uint8_t bin[GS_TILE_ROWS];
    for (int64_t first = 0; first < rows->count; first += GS_TILE_ROWS)
        for (int64_t f = 0; f < bins->features; f++) {
            if (f % GS_TILE_FEATURES == 0)
                gs_load_tile(rows, first, f, bins->features, tile);
            search(bins->of[f].upper, tile[f % GS_TILE_FEATURES], bin);
            uint8_t *to = out + first * row_stride + f * feature_stride;
            for (int64_t i = 0, count = gs_min(GS_TILE_ROWS, rows->count - first); i < count; i++)
                to[i * row_stride] = bin[i];
        }
}
