// Features of cycles: autocorrelation, and the load shape of the week and of the day.
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/profile_internal.h"

GS_VECTORISED static void describe_autocorrelation(const gs_profiler *meter, gs_profile *profile) {
    if (profile->deviation == 0)
        return;
    const int64_t span = meter->end - meter->first;
    const float mean = meter->mean, scale = 1 / profile->deviation;
    float *z_scores = meter->scratch; // zero in the gaps
    const float *use = meter->use_by_step + meter->first;
    const int32_t *before = meter->before + meter->first;
    for (int64_t t = 0; t < span; t++) {
        const float z_score = (use[t] - mean) * scale;
        z_scores[t] = before[t + 1] > before[t] ? z_score : 0;
    }
    const int64_t lags[] = {1, 2, 3, 4, gs_steps_in(&meter->period, GS_WEEK)};
    for (int i = 0; i < GS_COUNT(lags); i++) {
        const int64_t pairs = span - lags[i];
        if (pairs > 0)
            *(i < 4 ? &profile->autocorrelation[i] : &profile->week_autocorrelation) =
                gs_ratio(gs_array_dot(z_scores, z_scores + lags[i], pairs) * (double)span,
                         meter->count * pairs);
    }
}

static void average_use(const gs_profiler *meter, const gs_cycle *cycle, float *levels) {
    gs_cycle_means(cycle, meter->use_by_step, meter->before, meter->first, meter->end, meter->mean,
                   levels);
}

// Averages the moves from `first` up to `end`, each in the slot of the reading that it leads to.
GS_VECTORISED static void average_moves(const gs_profiler *meter, const gs_cycle *cycle,
                                        int64_t first, int64_t end, float *directions,
                                        float *sizes) {
    const int64_t from = end > first ? meter->step[first + 1] : 0,
                  to = end > first ? meter->step[end] + 1 : 0;
    float *moves = meter->scratch;
    gs_unpack_series(meter->signed_moves - 1, meter->before, from, to, moves);
    gs_cycle_means(cycle, moves, meter->before, from, to, 1, directions);
    for (int64_t t = from; t < to; t++)
        moves[t] = fabsf(moves[t]);
    gs_cycle_means(cycle, moves, meter->before, from, to, gs_mean_between(meter->moves, first, end),
                   sizes);
}

static void describe_week(const gs_profiler *meter, gs_profile *profile) {
    float *levels = profile->weekday_level, squares[GS_WEEKDAYS];
    average_use(meter, &meter->week, levels);
    for (int day = 0; day < GS_WEEKDAYS; day++)
        squares[day] = (levels[day] - 1) * (levels[day] - 1);
    profile->weekend_ratio = (float)gs_mean_of_observed(levels + 5, 2);
    profile->weekday_spread = sqrtf((float)gs_mean_of_observed(squares, GS_WEEKDAYS));
}

// Compares the first third of the readings with the last, by the changes that lead into each hour,
// or in daily readings each weekday. Changes, unlike levels, hardly depend on the season.
static void describe_rhythm_change(const gs_profiler *meter, gs_profile *profile) {
    const gs_cycle *cycle = gs_period_meets(&meter->period, GS_HOURS) ? &meter->day : &meter->week;
    const int slots = cycle->slots;
    const int64_t count = meter->count - 1, third = count / 3;
    float direction[2][GS_DAY_HOURS], size[2][GS_DAY_HOURS], largest = NAN;
    average_moves(meter, cycle, 0, third, direction[0], size[0]);
    average_moves(meter, cycle, count - third, count, direction[1], size[1]);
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
    average_use(meter, &meter->day, levels);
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
