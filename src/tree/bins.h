// Maps each feature's values to at most 256 bins, so that a value takes one byte. Bin 0 holds
// missing values, and the bins from 1 up hold rising ranges.
#pragma once

#include "src/base/pool.h"
#include "src/base/table.h"
#include "src/base/vector_math.h"

enum { GS_MISSING_BIN = 0, GS_BIN_SLOTS = 256 };

typedef struct {
    // Bin b holds the values above upper[b - 1] and up to upper[b], so upper[b] is also the
    // threshold of a split after bin b. upper[0] is -infinity, and from the last bin on the entries
    // are +infinity.
    float upper[GS_BIN_SLOTS];
    int32_t last_bin; // 1 for a constant feature
    int32_t constant; // in the sample, it was always the same number, or always missing
} gs_feature_bins;

typedef struct {
    int64_t features;
    const gs_feature_bins *of; // [features]
} gs_bins;

// The bins of a constant feature.
gs_feature_bins gs_one_bin(void);

// At most `most_bins` bins of about equal counts. A frequent value gets a bin of its own.
// The sample is `count` values, `stride` apart, in any order and with NaN for missing.
gs_feature_bins gs_choose_bins(const float *sample, int64_t count, int64_t stride, int most_bins);

// An unsigned integer that sorts as the float does, for use as a radix-sort key. -0 and 0 get the
// same key, and no number gets 0.
GS_INLINE uint32_t gs_float_order(float value) {
    const uint32_t bits = gs_float_bits(value + 0.0f);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

// The inverse of gs_float_order.
GS_INLINE float gs_order_float(uint32_t order) {
    return gs_bits_float(order >> 31 ? order ^ 1u << 31 : ~order);
}
