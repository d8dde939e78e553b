// Features of cycles: autocorrelation, and the load shape of the week and of the day.
#include "src/base/numeric.h"
#include "src/features/profile_internal.h"

#include <string.h>

static void describe_autocorrelation(const gs_profiler *meter, gs_profile *profile) {
    if (profile->deviation == 0)
        return;
    const int64_t span = meter->end - meter->first;
    const float mean = meter->mean, scale = 1 / profile->deviation;
    float *z_scores = meter->scratch; // zero in the gaps
    memset(z_scores, 0, (size_t)span * sizeof *z_scores);
    for (int64_t i = 0, count = meter->count, first = meter->first; i < count; i++)
        z_scores[meter->step[i] - first] = (meter->use[i] - mean) * scale;
    const int64_t lags[] = {1, 2, 3, 4, gs_steps_in(&meter->period, GS_WEEK)};
    for (int i = 0; i < GS_COUNT(lags); i++) {
        const int64_t pairs = span - lags[i];
        if (pairs > 0)
            *(i < 4 ? &profile->autocorrelation[i] : &profile->week_autocorrelation) =
                gs_ratio(gs_array_dot(z_scores, z_scores + lags[i], pairs) * (double)span,
                         meter->count * pairs);
    }
}

// Values, and the slot of a cycle (a weekday or an hour) in which each was read.
typedef struct {
    const float *values;
    const int32_t *step; // of each value
    const uint8_t *slot; // of each step
    int slots;
} cycle_values;

// Sets `means` to each slot's mean over the values [first, end), divided by `unit`.
static void average_by_slot(const cycle_values *by, int64_t first, int64_t end, float unit,
                            float *means) {
    // As a vector of two, a slot's sum and count are updated by one addition.
    typedef float sum_and_count __attribute__((vector_size(2 * sizeof(float))));
    sum_and_count totals[GS_DAY_HOURS] = {0};
    for (int64_t i = first; i < end; i++)
        totals[by->slot[by->step[i]]] += (sum_and_count){by->values[i], 1};
    for (int slot = 0; slot < by->slots; slot++)
        means[slot] = gs_ratio(totals[slot][0], totals[slot][1] * unit);
}

static void describe_week(const gs_profiler *meter, gs_profile *profile) {
    float *levels = profile->weekday_level, squares[GS_WEEKDAYS];
    average_by_slot(&(cycle_values){meter->use, meter->step, meter->weekday, GS_WEEKDAYS}, 0,
                    meter->count, meter->mean, levels);
    for (int day = 0; day < GS_WEEKDAYS; day++)
        squares[day] = (levels[day] - 1) * (levels[day] - 1);
    profile->weekend_ratio = (float)gs_mean_of_observed(levels + 5, 2);
    profile->weekday_spread = sqrtf((float)gs_mean_of_observed(squares, GS_WEEKDAYS));
}

// Compares the first third of the readings with the last, by the changes that lead into each hour,
// or in daily readings each weekday. Changes, unlike levels, hardly depend on the season.
static void describe_rhythm_change(const gs_profiler *meter, gs_profile *profile) {
    const bool hourly = gs_period_meets(&meter->period, GS_HOURS);
    const uint8_t *slot = hourly ? meter->hour : meter->weekday;
    const int slots = hourly ? GS_DAY_HOURS : GS_WEEKDAYS;
    const int64_t count = meter->count - 1, third = count / 3;
    const cycle_values directions = {meter->signed_moves, meter->step + 1, slot, slots};
    const cycle_values sizes = {meter->moves, meter->step + 1, slot, slots};
    float direction[2][GS_DAY_HOURS], size[2][GS_DAY_HOURS], largest = NAN;
    for (int late = 0; late < 2; late++) {
        const int64_t first = late ? count - third : 0, end = first + third;
        average_by_slot(&directions, first, end, 1, direction[late]);
        average_by_slot(&sizes, first, end, gs_mean_between(meter->moves, first, end), size[late]);
    }
    for (int i = 0; i < slots; i++)
        largest = fmaxf(largest, size[1][i] - size[0][i]);
    profile->rhythm_kept = gs_fit_line(direction[0], direction[1], slots).correlation;
    profile->rhythm_sizes_kept = gs_fit_line(size[0], size[1], slots).correlation;
    // The noise of a slot's mean falls with the square root of its number of readings.
    profile->new_jump = largest * sqrtf((float)third / (float)slots);
}

// The first hour at which `sign * values` is highest; NaN if all are missing.
static float hour_of_extreme(const float *values, float sign) {
    float best = -INFINITY, best_hour = NAN;
    for (int hour = 0; hour < GS_DAY_HOURS; hour++)
        if (sign * values[hour] > best)
            best = sign * values[hour], best_hour = (float)hour;
    return best_hour;
}

static void describe_day(const gs_profiler *meter, gs_profile *profile) {
    float *levels = profile->hour_level, changes[GS_DAY_HOURS];
    average_by_slot(&(cycle_values){meter->use, meter->step, meter->hour, GS_DAY_HOURS}, 0,
                    meter->count, meter->mean, levels);
    for (int hour = 0; hour < GS_DAY_HOURS; hour++)
        changes[hour] = hour ? levels[hour] - levels[hour - 1] : NAN;
    profile->peak_hour = hour_of_extreme(levels, 1);
    profile->trough_hour = hour_of_extreme(levels, -1);
    profile->rise_hour = hour_of_extreme(changes, 1);
    profile->drop_hour = hour_of_extreme(changes, -1);
    profile->night_base_ratio = gs_ratio((float)gs_mean_of_observed(levels + 2, 4),
                                         (float)gs_mean_of_observed(levels + 18, 4));
}

void gs_profile_cycles(const gs_profiler *meter, gs_profile *profile) {
    describe_autocorrelation(meter, profile);
    if (gs_period_meets(&meter->period, GS_WEEKS)) {
        describe_week(meter, profile);
        describe_rhythm_change(meter, profile);
    }
    if (gs_period_meets(&meter->period, GS_HOURS))
        describe_day(meter, profile);
}
