// Features of rhythm: autocorrelation, and the shape of the week and of the day.
#include "base/numeric.h"
#include "base/simd.h"
#include "series/profile_parts.h"

#include <string.h>

// Use in each slot of a cycle against the mean: over all readings, and over each half of them.
typedef struct {
    float whole[GS_DAY_HOURS], half[2][GS_DAY_HOURS];
} cycle_shape;

static void describe_autocorrelation(const gs_profiler *meter, gs_profile *profile) {
    if (profile->deviation == 0)
        return;
    const int64_t span = meter->end - meter->first;
    const float mean = meter->mean, scale = 1 / profile->deviation;
    float *scores = meter->scratch; // zero in the gaps
    memset(scores, 0, (size_t)span * sizeof *scores);
    for (int64_t i = 0, count = meter->count, first = meter->first; i < count; i++)
        scores[meter->step[i] - first] = (meter->use[i] - mean) * scale;
    const int64_t lags[] = {1, 2, 3, 4, gs_steps_in(&meter->period, GS_WEEK)};
    for (int i = 0; i < GS_COUNT(lags); i++) {
        const int64_t pairs = span - lags[i];
        if (pairs > 0)
            *(i < 4 ? &profile->autocorrelation[i] : &profile->week_autocorrelation) =
                gs_ratio(gs_array_dot(scores, scores + lags[i], pairs) * (double)span,
                         meter->count * pairs);
    }
}

static cycle_shape fold(const gs_profiler *meter, const uint8_t *slot_of_step, int slots) {
    float sums[2][GS_DAY_HOURS] = {{0}};
    int32_t counts[2][GS_DAY_HOURS] = {{0}};
    cycle_shape shape = {0};
    for (int half = 0; half < 2; half++) {
        const int64_t first = meter->count * half / 2, end = meter->count * (half + 1) / 2;
        for (int64_t i = first; i < end; i++) {
            const int slot = slot_of_step[meter->step[i]];
            sums[half][slot] += meter->use[i];
            counts[half][slot]++;
        }
        const double mean = gs_mean_between(meter->use, first, end);
        for (int slot = 0; slot < slots; slot++)
            shape.half[half][slot] = gs_ratio(sums[half][slot], counts[half][slot] * mean);
    }
    for (int slot = 0; slot < slots; slot++)
        shape.whole[slot] = gs_ratio(sums[0][slot] + sums[1][slot],
                                     (counts[0][slot] + counts[1][slot]) * (double)meter->mean);
    return shape;
}

static void describe_week(const gs_profiler *meter, gs_profile *profile) {
    const cycle_shape week = fold(meter, meter->weekday, GS_WEEKDAYS);
    float squares[GS_WEEKDAYS], distances[GS_WEEKDAYS];
    for (int day = 0; day < GS_WEEKDAYS; day++) {
        profile->weekday_level[day] = week.whole[day];
        squares[day] = (week.whole[day] - 1) * (week.whole[day] - 1);
        distances[day] = fabsf(week.half[1][day] - week.half[0][day]);
    }
    profile->weekend_ratio = gs_mean_of_observed(week.whole + 5, 2);
    profile->weekday_spread = sqrtf(gs_mean_of_observed(squares, GS_WEEKDAYS));
    profile->week_shape_change = gs_mean_of_observed(distances, GS_WEEKDAYS);
    profile->week_shape_kept = gs_fit_line(week.half[0], week.half[1], GS_WEEKDAYS).correlation;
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
    const cycle_shape day = fold(meter, meter->hour, GS_DAY_HOURS);
    float changes[GS_DAY_HOURS];
    for (int hour = 0; hour < GS_DAY_HOURS; hour++) {
        profile->hour_level[hour] = day.whole[hour];
        changes[hour] = hour ? day.whole[hour] - day.whole[hour - 1] : NAN;
    }
    profile->peak_hour = hour_of_extreme(day.whole, 1);
    profile->trough_hour = hour_of_extreme(day.whole, -1);
    profile->rise_hour = hour_of_extreme(changes, 1);
    profile->drop_hour = hour_of_extreme(changes, -1);
    profile->night_base_ratio =
        gs_ratio(gs_mean_of_observed(day.whole + 2, 4), gs_mean_of_observed(day.whole + 18, 4));
    profile->day_shape_kept = gs_fit_line(day.half[0], day.half[1], GS_DAY_HOURS).correlation;
}

void gs_profile_cycles(const gs_profiler *meter, gs_profile *profile) {
    describe_autocorrelation(meter, profile);
    if (gs_period_meets(&meter->period, GS_WEEKS))
        describe_week(meter, profile);
    if (gs_period_meets(&meter->period, GS_HOURS))
        describe_day(meter, profile);
}
