#include "src/readings/quality.h"

#include "src/base/numeric.h"

#include <math.h>

gs_quality gs_quality_of(const float *readings, int64_t steps) {
    int64_t zeros = 0, negatives = 0, longest_gap = 0, before = -1;
    double sum = 0;
    float largest = -INFINITY;
    for (int64_t t = 0; t < steps; t++) {
        const float value = readings[t];
        if (isnan(value))
            continue;
        zeros += value == 0;
        negatives += value < 0;
        sum += value;
        largest = value > largest ? value : largest;
        if (before >= 0)
            longest_gap = gs_max(longest_gap, t - before - 1);
        before = t;
    }
    return (gs_quality){(float)zeros, (float)negatives, (float)sum, largest, (float)longest_gap};
}
