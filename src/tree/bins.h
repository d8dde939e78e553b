// Feature values as bytes. Bin 0 holds missing values; bins from 1 up hold rising ranges.
#pragma once

#include "src/base/pool.h"
#include "src/base/table.h"

enum { GS_MISSING_BIN = 0, GS_BIN_SLOTS = 256 };

typedef struct {
    // A value is in a bin up to b exactly if it is at most upper[b], which is thus the threshold of
    // a split after bin b. From the last bin on it is infinite. upper[0] is minus infinity.
    float upper[GS_BIN_SLOTS];
    int32_t last_bin; // 1 for a constant feature
} gs_feature_bins;

typedef struct {
    int64_t features;
    const gs_feature_bins *of; // [features]
} gs_bins;

gs_feature_bins gs_one_bin(void);

// At most `most_bins` bins of about equal counts. A frequent value gets a bin of its own.
// The sample is `count` values, `stride` apart, in any order and with NaN for missing.
gs_feature_bins gs_choose_bins(const float *sample, int64_t count, int64_t stride, int most_bins);
