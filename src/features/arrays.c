#include "src/features/arrays.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

enum { LANES = 16, ACCUMULATORS = LANES + 1 };

// Runs a statement for every i below count. `lane` is i modulo LANES, except in the last, partial
// vector, where it is LANES. With one accumulator for each SIMD lane and one for that tail, the
// compiler can vectorise the loop without reordering any sum.
#define IN_LANES(count, statement)                                                                 \
    do {                                                                                           \
        int64_t first = 0;                                                                         \
        for (; first + LANES <= (count); first += LANES)                                           \
            _Pragma("GCC unroll 1") for (int lane = 0; lane < LANES; lane++) {                     \
                const int64_t i = first + lane;                                                    \
                statement;                                                                         \
            }                                                                                      \
        for (int64_t i = first, lane = LANES; i < (count); i++) {                                  \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

GS_INLINE float add_lanes(const float *sums) {
    float four[4];
    for (int lane = 0; lane < 4; lane++)
        four[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
    return (four[0] + four[2]) + (four[1] + four[3]) + sums[LANES];
}

GS_VECTORISED float gs_array_sum(const float *values, int64_t count) {
    float sums[ACCUMULATORS] = {0};
    IN_LANES(count, sums[lane] += values[i]);
    return add_lanes(sums);
}

GS_VECTORISED float gs_array_dot(const float *a, const float *b, int64_t count) {
    float sums[ACCUMULATORS] = {0};
    IN_LANES(count, sums[lane] += a[i] * b[i]);
    return add_lanes(sums);
}

GS_VECTORISED void gs_array_range(const float *values, int64_t count, float *least, float *most) {
    float low[ACCUMULATORS], high[ACCUMULATORS];
    for (int lane = 0; lane < ACCUMULATORS; lane++)
        low[lane] = INFINITY, high[lane] = -INFINITY;
    IN_LANES(count, low[lane] = values[i] < low[lane] ? values[i] : low[lane];
             high[lane] = values[i] > high[lane] ? values[i] : high[lane]);
    for (int lane = 1; lane < ACCUMULATORS; lane++) {
        low[0] = low[lane] < low[0] ? low[lane] : low[0];
        high[0] = high[lane] > high[0] ? high[lane] : high[0];
    }
    *least = low[0];
    *most = high[0];
}

GS_VECTORISED int64_t gs_array_count_below(const float *values, int64_t count, float limit) {
    int32_t below = 0;
    for (int64_t i = 0; i < count; i++)
        below += values[i] < limit;
    return below;
}

int64_t gs_copy_observed(const float *readings, int64_t steps, float *observed) {
    int64_t count = 0;
    for (int64_t t = 0; t < steps; t++) {
        observed[count] = readings[t];
        count += !isnan(readings[t]);
    }
    return count;
}

GS_VECTORISED int64_t gs_count_observed(const float *readings, int64_t steps) {
    int32_t count = 0;
    for (int64_t t = 0; t < steps; t++)
        count += !isnan(readings[t]);
    return count;
}

GS_VECTORISED double gs_mean_of_observed(const float *readings, int64_t steps) {
    double sums[ACCUMULATORS] = {0}, sum = 0;
    IN_LANES(steps, const float known = isnan(readings[i]) ? 0 : readings[i]; sums[lane] += known);
    for (int lane = 0; lane < ACCUMULATORS; lane++)
        sum += sums[lane];
    const int64_t count = gs_count_observed(readings, steps);
    return count > 0 ? sum / (double)count : NAN;
}

GS_VECTORISED gs_moments gs_array_moments(const float *values, int64_t count) {
    const float mean = gs_array_sum(values, count) / (float)count;
    float squares[ACCUMULATORS] = {0}, cubes[ACCUMULATORS] = {0}, fourths[ACCUMULATORS] = {0};
    IN_LANES(count, squares[lane] += (values[i] - mean) * (values[i] - mean));
    const float deviation = sqrtf(add_lanes(squares) / (float)count);
    if (deviation <= 1e-5f * fabsf(mean) + 1e-15f) // constant values, apart from rounding
        return (gs_moments){.mean = mean};
    const float scale = 1 / deviation;
    IN_LANES(count, const float z = (values[i] - mean) * scale; cubes[lane] += z * z * z;
             fourths[lane] += z * z * (z * z));
    return (gs_moments){mean, deviation, add_lanes(cubes) / (float)count,
                        add_lanes(fourths) / (float)count};
}

gs_fitted_line gs_fit_line(const float *x, const float *y, int64_t count) {
    double n = 0, sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    for (int64_t i = 0; i < count; i++) {
        const double a = x ? x[i] : (double)i, b = y[i];
        if (isnan(a + b))
            continue;
        n += 1, sum_x += a, sum_y += b;
        xx += a * a, xy += a * b, yy += b * b;
    }
    const double spread_x = n * xx - sum_x * sum_x, spread_y = n * yy - sum_y * sum_y;
    const double shared = n * xy - sum_x * sum_y, rounding = 1e-10 * n;
    if (spread_x <= rounding * xx)
        return (gs_fitted_line){NAN, NAN};
    if (spread_y <= rounding * yy)
        return (gs_fitted_line){NAN, 0};
    return (gs_fitted_line){(float)(shared / sqrt(spread_x * spread_y)),
                            (float)(shared / spread_x)};
}

// Cuts the series into GS_SAMPLE_SIZE equal intervals and takes one value from each. The offset
// within the interval advances by the golden ratio (158/256), so that the sample cannot fall on the
// same weekday or hour every time.
static void spread_sample(const float *values, int64_t count, float *picked) {
    for (uint64_t i = 0; i < GS_SAMPLE_SIZE; i++)
        picked[i] = values[(i * 256 + i * 158 % 256) * (uint64_t)count / (GS_SAMPLE_SIZE * 256)];
}

// A rank sort: each value goes to the index that equals the number of smaller values. At this size,
// counting with vectors and no branches is several times as fast as a comparison sort.
GS_VECTORISED void gs_sort_sample(const float *values, int64_t count, gs_sorted_sample *sample) {
    enum { GROUP = 4 * LANES };
    float picked[GS_SAMPLE_SIZE] = {0};
    const int size = sample->count = (int)gs_min(count, GS_SAMPLE_SIZE);
    if (count > size)
        spread_sample(values, count, picked);
    for (int i = 0; i < size; i++) {
        picked[i] = count > size ? picked[i] : values[i];
        sample->values[i] = -INFINITY;
    }
    for (int first = 0; first < size; first += GROUP) {
        int32_t smaller[GROUP] = {0};
        for (int other = 0; other < size; other++)
            for (int lane = 0; lane < GROUP; lane++)
                smaller[lane] =
                    picked[other] < picked[first + lane] ? smaller[lane] + 1 : smaller[lane];
        for (int lane = 0; lane < gs_min(GROUP, size - first); lane++)
            sample->values[smaller[lane]] = picked[first + lane];
    }
    // Equal values all went to one index. Copy them into the empty places that follow it.
    float last = -INFINITY;
    for (int i = 0; i < size; i++)
        last = sample->values[i] = sample->values[i] > last ? sample->values[i] : last;
}

float gs_quantile(const gs_sorted_sample *sample, float share) {
    if (!sample->count)
        return NAN;
    const float place = share * (float)(sample->count - 1);
    const int below = (int)place, above = (int)gs_min(below + 1, sample->count - 1);
    return sample->values[below] +
           (place - (float)below) * (sample->values[above] - sample->values[below]);
}
