#include "src/readings/error_codes.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

enum { LEAST_CODE = 999, TIMES_ANY_OTHER = 10 };

static bool is_code_as_float(float value) {
    static const double limits[] = {0x1p15 - 1, 0x1p15, 0x1p16 - 1, 0x1p24 - 1, 0x1p31, 0x1p32 - 1};
    static const double scales[] = {1, 10, 100, 1000};
    const float size = fabsf(value);
    if (!(size >= LEAST_CODE))
        return false;
    const double next_power = pow(10, round(log10((double)size)));
    for (int i = 0; i < GS_COUNT(scales); i++) {
        for (int j = 0; j < GS_COUNT(limits); j++)
            if (size == (float)(limits[j] / scales[i]))
                return true;
        if (size == (float)(next_power - 1 / scales[i]))
            return true;
    }
    return false;
}

bool gs_is_error_code(double value) {
    const float size = fabsf((float)value);
    return gs_float_rounds_code(size) ? fabs(value) < size : is_code_as_float(size);
}

GS_VECTORISED static bool any_large(const float *readings, int64_t steps) {
    int32_t large = 0;
    for (int64_t t = 0; t < steps; t++)
        large += fabsf(readings[t]) >= LEAST_CODE;
    return large;
}

bool gs_may_hold_error_codes(const float *readings, int64_t steps) {
    if (!any_large(readings, steps))
        return false;
    float least = 0, most = 0;
    for (int64_t t = 0; t < steps; t++) {
        least = readings[t] < least ? readings[t] : least;
        most = readings[t] > most ? readings[t] : most;
    }
    return is_code_as_float(least) || is_code_as_float(most);
}

int64_t gs_drop_error_codes(gs_reading *readings, int64_t count, double ordinary) {
    float sound[] = {(float)ordinary, 0}; // the largest size, of positive and negative readings
    bool any_code = false;
    for (const gs_reading *at = readings; at < readings + count; at++) {
        const float size = fabsf((float)at->value);
        if (!(size > sound[at->value < 0]))
            continue;
        if (gs_is_error_code(at->value))
            any_code = true;
        else
            sound[at->value < 0] = size;
    }
    int64_t dropped = 0;
    for (gs_reading *at = readings; any_code && at < readings + count; at++)
        if (fabsf((float)at->value) > TIMES_ANY_OTHER * sound[at->value < 0]) {
            at->value = NAN;
            dropped++;
        }
    return dropped;
}
