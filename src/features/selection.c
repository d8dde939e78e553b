#include "src/features/selection.h"

#include "src/base/random.h"

#include <math.h>

// Moves the values below `limit` to the front, and returns their number. It has no branch to
// mispredict.
static int64_t partition(float *values, int64_t count, float limit) {
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

// Quickselect. Values that equal the pivot are set apart only when it is the lowest.
static float select_nth(float *values, int64_t count, int64_t nth) {
    for (uint64_t turn = 0; count > 1; turn++) {
        const float pivot = values[gs_below(gs_draw(0, turn), count)];
        int64_t below = partition(values, count, pivot);
        if (!below) {
            below = partition(values, count, nextafterf(pivot, INFINITY));
            if (nth < below || pivot == INFINITY)
                return pivot;
        }
        if (nth < below)
            count = below;
        else
            values += below, count -= below, nth -= below;
    }
    return values[0];
}

float gs_exact_quantile(float *values, int64_t count, double share) {
    int64_t observed = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            const float value = values[i];
            values[i] = values[observed];
            values[observed++] = value;
        }
    return observed ? select_nth(values, observed, lround(share * (double)(observed - 1))) : NAN;
}

int64_t gs_take_largest(double *values, int64_t count, double *value) {
    int64_t largest = 0;
    for (int64_t i = 1; i < count; i++)
        if (values[i] > values[largest])
            largest = i;
    *value = values[largest];
    values[largest] = -INFINITY;
    return largest;
}
