// Sums and moments of one meter's values. The values must not be NaN, except where a
// function says so. Terms are added in a fixed order, so every instruction set gives the same bits.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

float gs_array_sum(const float *values, int64_t count);
float gs_array_dot(const float *a, const float *b, int64_t count);
// With no values, `least` is +infinity and `most` is -infinity.
void gs_array_range(const float *values, int64_t count, float *least, float *most);
int64_t gs_array_count_below(const float *values, int64_t count, float limit);

// These skip NaN. The first returns how many readings it copied, and `observed` needs room
// for `steps` values, and may be `readings`. The mean of no readings is NaN.
int64_t gs_copy_observed(const float *readings, int64_t steps, float *observed);
int64_t gs_count_observed(const float *readings, int64_t steps);
double gs_mean_of_observed(const float *readings, int64_t steps);
// For where a float's precision is enough.
typedef struct {
    float sum;
    int32_t count;
} gs_observed_sum;

gs_observed_sum gs_sum_observed(const float *readings, int64_t steps);

static inline float gs_observed_mean(gs_observed_sum observed) {
    return observed.count ? observed.sum / (float)observed.count : NAN;
}

// The mean change between neighbouring readings, against the mean reading. NaN without use.
double gs_roughness(const float *readings, int64_t steps);

typedef struct {
    float mean, deviation, skew, kurtosis; // the last two are 0 for constant values
} gs_moments;

// `count` must be at least 1. The deviation divides by `count`, and a normal distribution has a
// kurtosis of 3.
gs_moments gs_array_moments(const float *values, int64_t count);

// Pearson's correlation and the least-squares slope of y on x, over the pairs in which neither is
// NaN.
typedef struct {
    float correlation, slope;
} gs_fitted_line;

// A null `x` stands for 0, 1, 2 and so on. If x is constant, both figures are NaN. If y is
// constant, the slope is 0 and the correlation NaN.
gs_fitted_line gs_fit_line(const float *x, const float *y, int64_t count);

// Whether hand-written AVX2 code may run. Unlike gs_simd_level, it is cheap enough for each call.
bool gs_arrays_use_avx2(void);

// NaN where the divisor is zero or NaN.
static inline float gs_ratio(double value, double divisor) {
    return divisor != 0 ? (float)(value / divisor) : NAN;
}

// Whether two floats differ by no more than the rounding of a few operations.
static inline bool gs_nearly_equal(float a, float b) {
    return fabsf(a - b) <= 4e-7f * fabsf(a);
}

// Clamps a reading to a range in which sums of squares stay finite. NaN stays NaN.
static inline float gs_bounded(float reading) {
    return reading > 1e12f ? 1e12f : reading < -1e12f ? -1e12f : reading;
}
