#include "src/features/arrays.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/lanes.h"
#include "src/features/packing.h"

GS_VECTORISED float gs_array_sum(const float *values, int64_t count) {
    float sums[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(count, sums[lane] += values[i]);
    return gs_add_lanes(sums);
}

GS_VECTORISED float gs_array_dot(const float *a, const float *b, int64_t count) {
    float sums[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(count, sums[lane] += a[i] * b[i]);
    return gs_add_lanes(sums);
}

GS_VECTORISED void gs_array_range(const float *values, int64_t count, float *least, float *most) {
    float low[GS_ACCUMULATORS], high[GS_ACCUMULATORS]; // the first has its sign turned
    for (int lane = 0; lane < GS_ACCUMULATORS; lane++)
        low[lane] = high[lane] = -INFINITY;
    GS_IN_LANES(count, low[lane] = gs_higher(-values[i], low[lane]);
                high[lane] = gs_higher(values[i], high[lane]));
    *least = -gs_highest_lane(low);
    *most = gs_highest_lane(high);
}

GS_VECTORISED int64_t gs_array_count_below(const float *values, int64_t count, float limit) {
    int32_t below = 0;
    for (int64_t i = 0; i < count; i++)
        below += values[i] < limit;
    return below;
}

int64_t gs_copy_observed(const float *readings, int64_t steps, float *observed) {
    return gs_pack_series(readings, 0, steps, observed, NULL);
}

GS_VECTORISED int64_t gs_count_observed(const float *readings, int64_t steps) {
    int32_t count = 0;
    for (int64_t t = 0; t < steps; t++)
        count += !isnan(readings[t]);
    return count;
}

GS_VECTORISED gs_observed_sum gs_sum_observed(const float *readings, int64_t steps) {
    float sums[GS_ACCUMULATORS] = {0};
    int32_t counts[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(steps, const float known = isnan(readings[i]) ? 0 : readings[i];
                sums[lane] += known; counts[lane] += !isnan(readings[i]));
    return (gs_observed_sum){gs_add_lanes(sums), gs_add_counts(counts)};
}

GS_VECTORISED double gs_mean_of_observed(const float *readings, int64_t steps) {
    double sums[GS_ACCUMULATORS] = {0};
    int32_t counts[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(steps, const float known = isnan(readings[i]) ? 0 : readings[i];
                sums[lane] += known; counts[lane] += !isnan(readings[i]));
    double four[4];
    for (int lane = 0; lane < 4; lane++)
        four[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
    const double sum = (four[0] + four[2]) + (four[1] + four[3]) + sums[GS_SUM_LANES];
    const int32_t count = gs_add_counts(counts);
    return count > 0 ? sum / (double)count : NAN;
}

double gs_roughness(const float *readings, int64_t steps) {
    double moves = 0, level = 0;
    for (int64_t t = 1; t < steps; t++)
        if (!isnan(readings[t] + readings[t - 1])) {
            moves += fabsf(readings[t] - readings[t - 1]);
            level += (readings[t] + readings[t - 1]) / 2;
        }
    return level > 0 ? moves / level : NAN;
}

GS_VECTORISED gs_moments gs_array_moments(const float *values, int64_t count) {
    const float mean = gs_array_sum(values, count) / (float)count;
    float squares[GS_ACCUMULATORS] = {0}, cubes[GS_ACCUMULATORS] = {0},
          fourths[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(count, squares[lane] += (values[i] - mean) * (values[i] - mean));
    const float deviation = sqrtf(gs_add_lanes(squares) / (float)count);
    if (deviation <= 1e-5f * fabsf(mean) + 1e-15f) // constant values, apart from rounding
        return (gs_moments){.mean = mean};
    const float scale = 1 / deviation;
    GS_IN_LANES(count, const float z = (values[i] - mean) * scale; cubes[lane] += z * z * z;
                fourths[lane] += z * z * (z * z));
    return (gs_moments){mean, deviation, gs_add_lanes(cubes) / (float)count,
                        gs_add_lanes(fourths) / (float)count};
}

GS_VECTORISED gs_fitted_line gs_fit_line(const float *x, const float *y, int64_t count) {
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

bool gs_arrays_use_avx2(void) {
    static _Atomic int level = -1;
    if (level < 0)
        level = gs_simd_level();
    return level >= GS_SIMD_AVX2;
}
