// Numbers that meters and billing systems write where they have no reading.
#pragma once

#include "src/base/vector_math.h"
#include "src/readings/timeline.h"

// Of either sign: 999 or more in nines alone, or the limit of an integer of 16, 24 or 32 bits, with
// up to three decimals.
bool gs_is_error_code(double value);

// Whether a float is one of the round numbers that codes such as 999999.99 become. Only a double
// tells the two apart.
GS_INLINE bool gs_float_rounds_code(float value) {
    const uint32_t size = gs_float_bits(fabsf(value));
    return (size == gs_float_bits(1e5f)) | (size == gs_float_bits(1e6f)) |
           (size == gs_float_bits(1e7f));
}

// A meter may really use 9999 kWh, so a code is missing only beyond these, in kWh or kW.
typedef struct {
    double least, most;
} gs_code_limits;

#define GS_NO_CODE_LIMITS ((gs_code_limits){-INFINITY, INFINITY})

static inline bool gs_is_beyond_limits(gs_code_limits limits, double kwh) {
    return kwh < limits.least || kwh > limits.most;
}

// For each sign, 10 times the meter's largest reading that is no code. One glitch must not shelter
// the codes, so it is at most 100 times the upper quartile of those that are not zero. Any meter
// may use 1 kWh, so the positive limit is at least 10. Only readings within `known` set the limits.
gs_code_limits gs_find_code_limits(const gs_reading *readings, int64_t count, const gs_forms *forms,
                                   gs_time_span known);

// The same for a row of kWh.
gs_code_limits gs_code_limits_of_row(const float *row, int64_t steps);

// A quick test of a row of readings with one scale. If it fails, the row holds no code beyond its
// limits, and no void reading.
bool gs_may_hold_error_codes(const float *readings, int64_t steps, double scale);

// Adds a column to the sums of those before it. Blanks add nothing, unless all are blank. A
// negative code, or one that dwarfs the rest, becomes the sum, so that it can still be recognised.
void gs_add_columns(double *sums, const double *addends, int64_t count);
