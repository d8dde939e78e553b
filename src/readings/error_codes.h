// Numbers that meters and billing systems write where they have no reading.
#pragma once

#include "src/readings/steps.h"

#include <math.h>

// Of either sign: 999 or more in nines alone, or the limit of an integer of 16, 24 or 32 bits, with
// up to three decimals.
bool gs_is_error_code(double value);

// Whether a float is one of the round numbers that codes such as 999999.99 become. Only a double
// tells the two apart.
static inline bool gs_float_rounds_code(float value) {
    const float size = fabsf(value);
    return size >= 1e5f && (size == 1e5f || size == 1e6f || size == 1e7f);
}

// A quick test of a row of floats. If it fails, gs_drop_error_codes would find none.
bool gs_may_hold_error_codes(const float *readings, int64_t steps);

// Makes codes missing where they are over ten times as large as any other reading of their sign
// and, if positive, as `ordinary`. Returns how many.
int64_t gs_drop_error_codes(gs_reading *readings, int64_t count, double ordinary);
