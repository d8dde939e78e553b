#include "src/features/resolution.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"

#include <math.h>

enum { MOST_DECIMALS = 6 };

// In units of 1 / scale; 0 if over 2% of the readings are not whole numbers of them.
GS_VECTORISED static int64_t common_unit(const float *readings, int64_t steps, double scale) {
    int64_t unit = 0, largest = 0, whole = 0, broken = 0;
    for (int64_t t = 0; t < steps && broken * 50 <= steps; t++) {
        const double units = fabs(readings[t] * scale), nearest = rint(units);
        if (!(units > 0 && units < 1e15))
            continue;
        if (!gs_nearly_equal((float)units, (float)nearest)) {
            broken++;
            continue;
        }
        whole++;
        unit = unit == 1 ? 1 : gs_common_divisor((int64_t)nearest, unit);
        largest = gs_max(largest, (int64_t)nearest);
    }
    if (broken * 50 > whole)
        return 0;
    return largest >= 3 * unit ? unit : 1; // one or two values alone show no coarser unit
}

double gs_find_resolution(const float *readings, int64_t steps) {
    double scale = 1;
    for (int decimals = 0; decimals <= MOST_DECIMALS; decimals++, scale *= 10) {
        const int64_t unit = common_unit(readings, steps, scale);
        if (unit)
            return (double)unit / scale;
    }
    return 0;
}

float gs_round_to(double unit, double value) {
    return (float)(unit > 0 ? rint(value / unit) * unit : value);
}

GS_VECTORISED double gs_snap_to_resolution(float *readings, int64_t steps) {
    const double unit = gs_find_resolution(readings, steps);
    for (int64_t t = 0; t < steps; t++) {
        const float rounded = gs_round_to(unit, readings[t]);
        readings[t] = gs_nearly_equal(rounded, readings[t]) ? rounded : readings[t];
    }
    return unit;
}
