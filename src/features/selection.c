#include "src/features/selection.h"

#include <math.h>

// Hoare's selection.
static float select_nth(float *values, int64_t count, int64_t nth) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        const float pivot = values[nth];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < nth ? left : low;
        high = nth < left ? right : high;
    }
    return values[nth];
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
