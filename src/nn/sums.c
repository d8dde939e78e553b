#include "src/nn/sums.h"

#include "src/base/numeric.h"
#include "src/base/vector_math.h"

#include <math.h>

// A bound of this many bits keeps a float's precision, and lets a gradient grow 64-fold in a step.
enum { WANTED_BITS = 25, WIDEST_PASS = 1024, NARROW_COLUMNS = 64 };
// A cap on one pass's peak: far above any sum that fits, yet millions of them fit in the bound.
static const float LARGEST_PEAK = 0x1p38f;

void gs_sums_raise_bound(gs_sums *sums, uint32_t peak_bits) {
    const float peak = gs_bits_float(peak_bits);
    sums->bound += (int64_t)ceilf(peak < LARGEST_PEAK ? peak : LARGEST_PEAK);
}

GS_VECTORISED static uint32_t add_scaled(int32_t *sums, const float *terms, int64_t count,
                                         float scale) {
    uint32_t peak = 0;
    for (int64_t i = 0; i < count; i++) {
        const float term = terms[i] * scale;
        const uint32_t magnitude = gs_float_bits(fabsf(term));
        const int32_t whole = (int32_t)rintf(fabsf(term) < 0x1p31f ? term : 0);
        peak = magnitude > peak ? magnitude : peak;
        sums[i] = (int32_t)((uint32_t)sums[i] + (uint32_t)whole);
    }
    return peak;
}

void gs_sums_add(gs_sums *sums, int64_t first, const float *terms, int64_t count) {
    const float scale = ldexpf(1, sums->exponent);
    gs_sums_raise_bound(sums, add_scaled(sums->values + first, terms, count, scale));
}

GS_VECTORISED static void add_rows(float *restrict totals, const float *terms, int64_t rows,
                                   int64_t columns, int64_t stride) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < columns; i++)
            totals[i] += terms[row * stride + i];
}

void gs_sums_add_rows(gs_sums *sums, const float *terms, int64_t rows, int64_t columns,
                      int64_t stride) {
    // Narrow rows are first added side by side, which fills the vectors.
    const int64_t abreast = stride <= NARROW_COLUMNS ? WIDEST_PASS / NARROW_COLUMNS : 1;
    for (int64_t first = 0; first < columns; first += WIDEST_PASS) {
        const int64_t width = gs_min(WIDEST_PASS, stride - first), rest = rows % abreast;
        _Alignas(64) float totals[WIDEST_PASS] = {0};
        add_rows(totals, terms + first, rows / abreast, width * abreast, stride * abreast);
        add_rows(totals, totals + width, abreast - 1, width, width);
        add_rows(totals, terms + (rows - rest) * stride, rest, width, stride);
        gs_sums_add(sums, first, totals, gs_min(width, columns - first));
    }
}

bool gs_sums_rescale(gs_sums *sums) {
    if (!sums->bound)
        return true;
    const int64_t spare_bits = WANTED_BITS - (64 - __builtin_clzll((uint64_t)sums->bound));
    // The exponent rises by at most 1 a step, since one small gradient says little about the next.
    sums->exponent = (int)gs_min(sums->exponent + gs_min(spare_bits, 1), GS_MOST_EXPONENT);
    return sums->exponent >= GS_LEAST_EXPONENT;
}
