// Loops that add up floats as vectors, in an order that is the same on every instruction set.
#pragma once

#include "src/base/simd.h"

#include <stdint.h>

enum { GS_SUM_LANES = 16, GS_ACCUMULATORS = GS_SUM_LANES + 1 };

// Runs statements for every i below count. `lane` is i modulo GS_SUM_LANES, except in the last,
// partial vector, where it is GS_SUM_LANES. With one accumulator for each SIMD lane and one for
// that tail, the compiler can vectorise the loop without reordering any sum. Each addition waits
// for the one before it, so several sums in one loop cost little more than one.
#define GS_IN_LANES(count, ...)                                                                    \
    do {                                                                                           \
        int64_t lanes_first = 0;                                                                   \
        for (; lanes_first + GS_SUM_LANES <= (count); lanes_first += GS_SUM_LANES)                 \
            _Pragma("GCC unroll 1") for (int lane = 0; lane < GS_SUM_LANES; lane++) {              \
                const int64_t i = lanes_first + lane;                                              \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        _Pragma("GCC unroll 15") for (int tail = 0; tail < GS_SUM_LANES - 1; tail++) {             \
            const int64_t i = lanes_first + tail, lane = GS_SUM_LANES;                             \
            if (i >= (count))                                                                      \
                break;                                                                             \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

GS_INLINE float gs_add_lanes(const float *sums) {
    float four[4];
    for (int lane = 0; lane < 4; lane++)
        four[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
    return (four[0] + four[2]) + (four[1] + four[3]) + sums[GS_SUM_LANES];
}

GS_INLINE int32_t gs_add_counts(const int32_t *counts) {
    int32_t total = 0;
    for (int lane = 0; lane < GS_ACCUMULATORS; lane++)
        total += counts[lane];
    return total;
}

// Unlike fmaxf, it vectorises. If `a` is NaN, it returns `b`.
GS_INLINE float gs_higher(float a, float b) {
    return a > b ? a : b;
}

GS_INLINE float gs_highest_lane(const float *values) {
    float four[4];
    for (int lane = 0; lane < 4; lane++)
        four[lane] = gs_higher(gs_higher(values[lane], values[lane + 8]),
                               gs_higher(values[lane + 4], values[lane + 12]));
    return gs_higher(gs_higher(gs_higher(four[0], four[2]), gs_higher(four[1], four[3])),
                     values[GS_SUM_LANES]);
}
