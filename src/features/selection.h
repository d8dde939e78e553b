// Order statistics by selection, without a full sort.
#pragma once

#include <stdint.h>

// Passes over NaN, and gives NaN if nothing else is left. Moves the lower values to the front, and
// the higher ones behind them.
float gs_exact_quantile(float *values, int64_t count, double share);

// The place of the largest value, which it strikes out, so that the next call finds the next.
int64_t gs_take_largest(double *values, int64_t count, double *value);
