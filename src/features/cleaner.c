#include "src/features/cleaner.h"

#include "src/base/numeric.h"
#include "src/base/table.h"
#include "src/features/arrays.h"
#include "src/features/fill.h"

// The default of --min-readings: two weeks' worth or a quarter of the steps, whichever is less. It
// is at least 3, or half of the steps if there are very few.
static int64_t least_readings(const gs_columns *period, int64_t used) {
    const int64_t fortnight =
        period->kind == GS_STEP_SECONDS ? gs_ceil_div(14 * GS_DAY, period->step_seconds) : 1;
    return gs_max(gs_min(fortnight, gs_ceil_div(used, 4)), gs_clamp(gs_ceil_div(used, 2), 1, 3));
}

gs_cleaner gs_cleaner_create(gs_pool *pool, const gs_clean_options *options,
                             const gs_columns *period, gs_used_steps used) {
    return (gs_cleaner){.options = *options,
                        .steps = period->steps,
                        .least_readings =
                            gs_int_or(options->min_readings, least_readings(period, used.count)),
                        .used = used,
                        .series = GS_NEW(pool, float, period->steps),
                        .scratch = GS_NEW(pool, float, period->steps)};
}

static void gather_used(const gs_cleaner *cleaner, const float *readings) {
    for (int64_t i = 0; i < cleaner->used.count; i++)
        cleaner->series[i] = readings[cleaner->used.step[i]];
}

void gs_judge_readings(const gs_cleaner *cleaner, const float *readings, gs_meter *meter) {
    int64_t used = cleaner->used.count;
    while (meter->as_of && used > 1 && cleaner->used.step[used - 1] >= meter->as_of)
        used--;
    if (cleaner->used.count < cleaner->steps) {
        gather_used(cleaner, readings);
        readings = cleaner->series;
    }
    const int64_t observed = gs_count_observed(readings, used);
    meter->too_sparse |= observed < cleaner->least_readings;
    meter->left_out |= (double)(used - observed) / (double)used > cleaner->options.max_missing;
}

static float mean_of_present(float a, float b) {
    return isnan(a) ? b : isnan(b) ? a : (a + b) / 2;
}

// An outlier is negative, or over three standard deviations from the mean. It becomes a gap, or
// when repairing, the mean of its valid neighbours.
static void treat_outliers(int treatment, float *series, int64_t steps, float *scratch) {
    const int64_t observed = gs_copy_observed(series, steps, scratch);
    if (!observed)
        return;
    const gs_moments moments = gs_array_moments(scratch, observed);
    const float limit = moments.deviation > 0 ? 3 * moments.deviation : INFINITY;
    float *valid = scratch;
    for (int64_t t = 0; t < steps; t++)
        valid[t] = series[t] < 0 || fabsf(series[t] - moments.mean) > limit ? NAN : series[t];
    for (int64_t t = 0; t < steps; t++)
        if (treatment == GS_REPAIR_OUTLIERS && isnan(valid[t]) && !isnan(series[t]))
            series[t] = mean_of_present(t ? valid[t - 1] : NAN, t + 1 < steps ? valid[t + 1] : NAN);
        else
            series[t] = valid[t];
}

static void scale_to_own_range(float *series, int64_t steps, float *scratch) {
    float least, most;
    gs_array_range(scratch, gs_copy_observed(series, steps, scratch), &least, &most);
    const float range = most > least ? most - least : 1;
    for (int64_t t = 0; t < steps; t++)
        series[t] = (series[t] - least) / range;
}

static void clean_series(const gs_cleaner *cleaner, float *series, int64_t steps) {
    const gs_clean_options *options = &cleaner->options;
    if (options->outliers == GS_KEEP_OUTLIERS && options->fill == GS_FILL_NONE &&
        options->meter_scaling == GS_KEEP_LEVEL)
        return;
    for (int64_t t = 0; t < steps; t++)
        series[t] = gs_bounded(series[t]);
    if (options->outliers != GS_KEEP_OUTLIERS)
        treat_outliers(options->outliers, series, steps, cleaner->scratch);
    if (options->fill != GS_FILL_NONE)
        gs_fill_gaps(options, series, steps, cleaner->scratch);
    if (options->meter_scaling == GS_METER_MIN_MAX)
        scale_to_own_range(series, steps, cleaner->scratch);
}

void gs_clean_readings(const gs_cleaner *cleaner, float *readings) {
    if (cleaner->used.count == cleaner->steps) {
        clean_series(cleaner, readings, cleaner->steps);
        return;
    }
    gather_used(cleaner, readings);
    clean_series(cleaner, cleaner->series, cleaner->used.count);
    for (int64_t t = 0; t < cleaner->steps; t++)
        readings[t] = NAN;
    for (int64_t i = 0; i < cleaner->used.count; i++)
        readings[cleaner->used.step[i]] = cleaner->series[i];
}

void gs_note_gaps(const float *readings, int64_t steps, float *words) {
    for (int64_t first = 0; first < steps; first += GS_GAP_BITS) {
        int32_t bits = 0;
        for (int bit = 0; bit < gs_min(GS_GAP_BITS, steps - first); bit++)
            bits |= (isnan(readings[first + bit]) ? 1 : 0) << bit;
        words[first / GS_GAP_BITS] = (float)bits;
    }
}
