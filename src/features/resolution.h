// The unit in which a meter counts. Readings that gridsift makes up are rounded to it, or their
// digits alone would give them away.
#pragma once

#include <stdint.h>

// The coarsest unit of which nearly all the readings are multiples, or 0 if they show none.
double gs_find_resolution(const float *readings, int64_t steps);
// The same, and it removes their rounding errors (0.30000001 for 0.3), which would mark them as
// untouched.
double gs_snap_to_resolution(float *readings, int64_t steps);
// A unit of 0 leaves the value as it is.
float gs_round_to(double unit, double value);
