// Filling the gaps of one series, in place and in order of time.
#pragma once

#include "src/options/clean.h"

// The value at `step` of the polynomial through the readings within `neighbours` steps of it, in
// Lagrange's form and in Newton's. Neither is clamped. NaN if there is no such reading.
double gs_lagrange_at(const float *series, int64_t steps, int64_t step, int64_t neighbours);
double gs_newton_at(const float *series, int64_t steps, int64_t step, int64_t neighbours);

// Bridges each gap with a straight line. Gaps at either end stay missing.
void gs_fill_linearly(float *series, int64_t steps);
// Fills by the method that --fill names. `scratch` has room for `steps` values.
void gs_fill_gaps(const gs_clean_options *options, float *series, int64_t steps, float *scratch);
