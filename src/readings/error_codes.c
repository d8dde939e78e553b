#include "src/readings/error_codes.h"

#include "src/base/numeric.h"
#include "src/base/order.h"

#include <stdlib.h>

enum { LEAST_CODE = 999, TIMES_THE_LARGEST = 10, TIMES_THE_QUARTILE = 100 };

#define NINES(power) (power) - 1, (power)-0.1, (power)-0.01, (power)-0.001
#define LIMIT(limit) (limit), (limit) / 10, (limit) / 100, (limit) / 1000

// From 1e9 on, nines round to a power of ten as floats.
static const float CODES[] = {NINES(1e3),        NINES(1e4),    NINES(1e5),
                              NINES(1e6),        NINES(1e7),    NINES(1e8),
                              LIMIT(0x1p15 - 1), LIMIT(0x1p15), LIMIT(0x1p16 - 1),
                              LIMIT(0x1p24 - 1), LIMIT(0x1p31), LIMIT(0x1p32 - 1)};

GS_INLINE bool is_listed(float size) {
    int32_t matches = 0;
#pragma GCC unroll 48
    for (int i = 0; i < GS_COUNT(CODES); i++)
        matches |= size == CODES[i];
    return matches;
}

bool gs_is_error_code(double value) {
    const float size = fabsf((float)value);
    if (!(size >= LEAST_CODE) || isinf(size))
        return false;
    if (gs_float_rounds_code(size))
        return fabs(value) < size;
    return is_listed(size) || (size >= 1e9f && size == (float)pow(10, round(log10((double)size))));
}

GS_VECTORISED static bool any_large(const float *readings, int64_t steps) {
    int32_t large = 0;
    for (int64_t t = 0; t < steps; t++)
        large += fabsf(readings[t]) >= LEAST_CODE;
    return large;
}

GS_VECTORISED static bool any_like_a_code(const float *readings, int64_t steps, float least) {
    int32_t found = 0;
    for (int64_t t = 0; t < steps; t++) {
        const float size = fabsf(readings[t]);
        found |= ((readings[t] >= least) | (readings[t] <= -LEAST_CODE)) &
                 (is_listed(size) | (size >= 1e9f));
    }
    return found;
}

bool gs_may_hold_error_codes(const float *readings, int64_t steps, double scale) {
    return any_large(readings, steps) &&
           any_like_a_code(readings, steps, fmaxf(LEAST_CODE, (float)(TIMES_THE_LARGEST / scale)));
}

static bool is_known(gs_time_span known, const gs_reading *reading, const gs_form *form) {
    // A time that marks an end may be the very end of the period.
    known.until += form->stamps == GS_END_STAMPS && known.until < INT64_MAX;
    return gs_reading_is_in(known, reading->time, form);
}

static double limit_of_sign(const gs_reading *readings, int64_t count, const gs_forms *forms,
                            gs_time_span known, int sign) {
    GS_SCRATCH(scratch);
    double *sizes = GS_NEW(scratch, double, count);
    int64_t sound = 0;
    for (const gs_reading *at = readings; at < readings + count; at++)
        if (at->value * sign > 0 && at->value != GS_VOID && !gs_is_error_code(at->value) &&
            is_known(known, at, &forms->items[at->form]))
            sizes[sound++] = fabsf((float)at->value) * gs_form_scale(&forms->items[at->form]);
    qsort(sizes, (size_t)sound, sizeof *sizes, gs_rising_f64);
    return sound ? fmin(TIMES_THE_LARGEST * sizes[sound - 1],
                        TIMES_THE_QUARTILE * sizes[3 * sound / 4])
                 : 0;
}

gs_code_limits gs_find_code_limits(const gs_reading *readings, int64_t count, const gs_forms *forms,
                                   gs_time_span known) {
    bool any[2] = {false, false}; // positive and negative codes
    for (const gs_reading *at = readings; at < readings + count; at++)
        if (at->value <= -LEAST_CODE ||
            at->value * gs_form_scale(&forms->items[at->form]) > TIMES_THE_LARGEST)
            any[at->value < 0] |= gs_is_error_code(at->value);
    return (gs_code_limits){
        any[1] ? -limit_of_sign(readings, count, forms, known, -1) : -INFINITY,
        any[0] ? fmax(TIMES_THE_LARGEST, limit_of_sign(readings, count, forms, known, 1))
               : INFINITY};
}

gs_code_limits gs_code_limits_of_row(const float *row, int64_t steps) {
    GS_SCRATCH(scratch);
    gs_reading *readings = GS_NEW(scratch, gs_reading, steps);
    for (int64_t t = 0; t < steps; t++)
        readings[t].value = row[t];
    return gs_find_code_limits(readings, steps,
                               &(gs_forms){.items = &(gs_form){.multiplier = 1, .unit = GS_KWH}},
                               GS_ALL_TIME);
}

static bool outweighs(double code, double rest) {
    enum { TIMES_THE_REST = 1000 };
    return (code <= -LEAST_CODE || code > TIMES_THE_REST * fabs(rest)) && gs_is_error_code(code);
}

static double add_large(double sum, double addend) {
    if (sum == addend && fabs(sum) >= 100 * LEAST_CODE && gs_is_error_code(sum))
        return sum;
    return outweighs(sum, addend) ? sum : outweighs(addend, sum) ? addend : sum + addend;
}

void gs_add_columns(double *sums, const double *addends, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const double sum = sums[i], addend = addends[i];
        if (fabs(sum) < LEAST_CODE && fabs(addend) < LEAST_CODE)
            sums[i] = sum + addend;
        else
            sums[i] = isnan(sum) ? addend : isnan(addend) ? sum : add_large(sum, addend);
    }
}
