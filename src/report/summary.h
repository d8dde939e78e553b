// Summaries of a few values.
#pragma once

#include <stdint.h>

// Both pass over NaN, and give NaN if nothing else is left. The first moves the lower values
// to the front, and the higher ones behind them.
float gs_exact_quantile(float *values, int64_t count, double share);
double gs_observed_mean(const float *values, int64_t count);

// The place of the largest value, which it strikes out, so that the next call finds the next.
int64_t gs_take_largest(double *values, int64_t count, double *value);
