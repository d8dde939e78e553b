// Quantiles of one meter's values, which must not be NaN, from a sample of a fixed size.
#pragma once

#include <stdint.h>

enum { GS_SAMPLE_SIZE = 128 };

// Values in rising order. A series longer than GS_SAMPLE_SIZE is represented by an evenly spread
// sample of that size.
typedef struct {
    int count;
    float values[GS_SAMPLE_SIZE];
} gs_sorted_sample;

void gs_sort_sample(const float *values, int64_t count, gs_sorted_sample *sample);
// Interpolates linearly between neighbouring values. Returns NaN for an empty sample.
float gs_quantile(const gs_sorted_sample *sample, float share);
