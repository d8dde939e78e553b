#include "readings/error_codes.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <math.h>

enum { LEAST_CODE = 999, TIMES_ANY_OTHER = 10 };

bool gs_is_error_code(float value) {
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

GS_VECTORISED static bool any_large(const float *readings, int64_t steps) {
    int32_t large = 0;
    for (int64_t t = 0; t < steps; t++)
        large += fabsf(readings[t]) >= LEAST_CODE;
    return large;
}

// The most that `sign` times a reading comes to, below a limit.
static float largest_below(const float *readings, int64_t steps, float sign, float limit) {
    float largest = 0;
    for (int64_t t = 0; t < steps; t++)
        if (sign * readings[t] > largest && sign * readings[t] < limit)
            largest = sign * readings[t];
    return largest;
}

static int64_t drop_of_sign(float *readings, int64_t steps, float sign) {
    float sound = largest_below(readings, steps, sign, INFINITY);
    if (!gs_is_error_code(sound))
        return 0;
    while (gs_is_error_code(sound))
        sound = largest_below(readings, steps, sign, sound);
    int64_t dropped = 0;
    for (int64_t t = 0; t < steps; t++)
        if (sign * readings[t] > TIMES_ANY_OTHER * sound) {
            readings[t] = NAN;
            dropped++;
        }
    return dropped;
}

int64_t gs_drop_error_codes(float *readings, int64_t steps) {
    if (!any_large(readings, steps))
        return 0;
    return drop_of_sign(readings, steps, 1) + drop_of_sign(readings, steps, -1);
}
