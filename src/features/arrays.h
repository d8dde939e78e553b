// Sums and order statistics of one meter's values. Only where it says so may they be NaN.
// Terms are added in a fixed order, so every instruction set gives the same bits.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

float gs_array_sum(const float *values, int64_t count);
float gs_array_dot(const float *a, const float *b, int64_t count);
// Infinite if there are no values.
void gs_array_range(const float *values, int64_t count, float *least, float *most);
int64_t gs_array_count_below(const float *values, int64_t count, float limit);

// These three pass over NaN. The first returns how many readings it copied.
int64_t gs_copy_observed(const float *readings, int64_t steps, float *observed);
int64_t gs_count_observed(const float *readings, int64_t steps);
double gs_mean_of_observed(const float *readings, int64_t steps);

typedef struct {
    float mean, deviation, skew, kurtosis; // the last two are 0 for constant values
} gs_moments;

// Of one value or more.
gs_moments gs_array_moments(const float *values, int64_t count);

// Pearson's, and the least-squares slope of y on x, over the pairs in which neither is NaN.
typedef struct {
    float correlation, slope;
} gs_fitted_line;

// A null `x` stands for 0, 1, 2 and so on. NaN where the pairs do not settle a figure.
gs_fitted_line gs_fit_line(const float *x, const float *y, int64_t count);

enum { GS_SAMPLE_SIZE = 128 };

// Values in rising order: all of them, or of a longer series an evenly spread sample.
typedef struct {
    int count;
    float values[GS_SAMPLE_SIZE];
} gs_sorted_sample;

void gs_sort_sample(const float *values, int64_t count, gs_sorted_sample *sample);
// Interpolated; NaN for an empty sample.
float gs_quantile(const gs_sorted_sample *sample, float share);

// NaN where the divisor is zero or NaN.
static inline float gs_ratio(double value, double divisor) {
    return divisor != 0 ? (float)(value / divisor) : NAN;
}

// Equal but for the rounding of a few operations on floats.
static inline bool gs_nearly_equal(float a, float b) {
    return fabsf(a - b) <= 4e-7f * fabsf(a);
}

// Brings any reading into a range in which sums of squares stay finite. NaN stays NaN.
static inline float gs_bounded(float reading) {
    return reading > 1e12f ? 1e12f : reading < -1e12f ? -1e12f : reading;
}
