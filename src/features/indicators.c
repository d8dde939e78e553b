#include "src/features/indicators.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"
#include "src/features/change_point.h"
#include "src/features/fill.h"

#define INDICATOR(member, needs, in_unit, text)                                                    \
    {                                                                                              \
        .name = #member, GS_FEATURE_AT(gs_indicators, member), .need = GS_##needs,                 \
        .unit = (in_unit), text                                                                    \
    }

const gs_feature gs_indicator_features[] = {
    INDICATOR(slope, ANY_PERIOD, "", "days of a window on which the slope of use fell"),
    INDICATOR(line_loss, SUPPLY, "", "whether the area's line loss rose in that window"),
    INDICATOR(alarms, ALARM_LOG, "", "alarms in that window"),
    INDICATOR(slope_mean, ANY_PERIOD, "share", "days on which the slope of use fell"),
    INDICATOR(line_loss_share, SUPPLY, "share", "days on which the area's line loss rose"),
    INDICATOR(loss_rise, SUPPLY, "share", "largest rise in the area's line loss"),
    INDICATOR(loss_rate, SUPPLY, "share", "the area's mean line loss"),
    INDICATOR(loss_rise_at_fall, SUPPLY, "share", "rise in the area's line loss when use fell"),
    INDICATOR(alarm_rate, ALARM_LOG, "", "alarms a day"),
    INDICATOR(alarms_at_fall, ALARM_LOG, "", "alarms around the time when use fell"),
    {0},
};

struct gs_indicator_work {
    gs_days days;
    gs_clean_options options;
    gs_change_finder *finder;
    gs_grid_evidence evidence;
    float *use;
    int32_t *falls_before, *alarms_before; // [days + 1]: running counts
};

gs_days gs_days_plan(gs_pool *pool, const gs_columns *period, gs_used_steps used) {
    gs_days days = {.period = *period,
                    .used = used,
                    .of_step = GS_NEW(pool, int64_t, period->steps),
                    .start = GS_NEW(pool, int64_t, period->steps)};
    for (int64_t first = 0, end, next_used = 0; first < period->steps; first = end) {
        const int64_t time = gs_step_time(period, first);
        const int64_t last_second = (gs_floor_div(time, GS_DAY) + 1) * GS_DAY - 1;
        end = gs_min(period->steps, gs_step_at(period, last_second) + 1);
        const bool counts = next_used < used.count && used.step[next_used] < end;
        while (next_used < used.count && used.step[next_used] < end)
            next_used++;
        for (int64_t t = first; t < end; t++)
            days.of_step[t] = counts ? days.count : -1;
        if (counts)
            days.start[days.count++] = time;
    }
    return days;
}

int64_t gs_day_at(const gs_days *days, int64_t time) {
    const int64_t step = gs_step_at(&days->period, time);
    return step >= 0 && step < days->period.steps ? days->of_step[step] : -1;
}

void gs_daily_use(const gs_days *days, const float *readings, float *use) {
    const float steps_a_day = fmaxf(1, (float)GS_DAY / (float)gs_step_seconds(&days->period));
    const int64_t *step = days->used.step;
    for (int64_t day = 0, i = 0; day < days->count; day++) {
        float sum = 0, count = 0;
        for (; i < days->used.count && days->of_step[step[i]] == day; i++)
            if (!isnan(readings[step[i]]))
                sum += gs_bounded(readings[step[i]]), count++;
        use[day] = count > 0 ? sum * (steps_a_day / count) : NAN;
    }
    gs_fill_linearly(use, days->count);
}

void gs_loss_rises(const float *loss_rate, int64_t days, int64_t reach, float *rise) {
    for (int64_t day = 0; day < days; day++) {
        const int64_t before = gs_min(reach, day), after = gs_min(reach, days - 1 - day);
        rise[day] = (float)gs_mean_of_observed(loss_rate + day + 1, after) -
                    (float)gs_mean_of_observed(loss_rate + day - before, before);
    }
}

gs_indicator_work *gs_indicator_work_create(gs_pool *pool, const gs_days *days,
                                            const gs_clean_options *options) {
    gs_indicator_work *work = GS_NEW(pool, gs_indicator_work, 1);
    *work = (gs_indicator_work){.days = *days,
                                .options = *options,
                                .finder = gs_change_finder_create(pool, days->count, NULL,
                                                                  gs_clamp(days->count / 8, 1, 14)),
                                .use = GS_NEW(pool, float, days->count),
                                .falls_before = GS_NEW(pool, int32_t, days->count + 1),
                                .alarms_before = GS_NEW(pool, int32_t, days->count + 1)};
    return work;
}

// The least-squares slope of use in the window around a day. Near the ends of the period the window
// narrows on both sides, so that it stays centred.
static double slope_at(const gs_indicator_work *work, int64_t day) {
    const int64_t reach =
        gs_min(work->options.indicator_days, gs_min(day, work->days.count - 1 - day));
    double moment = 0;
    for (int64_t k = 1; k <= reach; k++)
        moment += (double)k * ((double)work->use[day + k] - work->use[day - k]);
    return reach ? 3 * moment / (double)(reach * (reach + 1) * (2 * reach + 1)) : NAN;
}

void gs_indicators_begin(gs_indicator_work *work, const float *readings,
                         gs_grid_evidence evidence) {
    work->evidence = evidence;
    gs_daily_use(&work->days, readings, work->use);
    double previous = NAN;
    for (int64_t day = 0; day < work->days.count; day++) {
        const double slope = slope_at(work, day), rounding = 1e-6 * fabsf(work->use[day]);
        work->falls_before[day + 1] = work->falls_before[day] + (slope < previous - rounding);
        work->alarms_before[day + 1] =
            work->alarms_before[day] + (evidence.alarms ? evidence.alarms[day] : 0);
        previous = slope;
    }
}

gs_indicators gs_indicators_on(const gs_indicator_work *work, int64_t day) {
    const int64_t reach = work->options.indicator_days;
    const int64_t first = gs_max(0, day - reach), end = gs_min(work->days.count, day + reach + 1);
    const float rise = work->evidence.loss_rise ? work->evidence.loss_rise[day] : NAN;
    const double alarms =
        work->alarms_before[end] - work->alarms_before[first] - work->options.usual_alarms;
    return (gs_indicators){.slope =
                               (float)(work->falls_before[end] - work->falls_before[first + 1]),
                           .line_loss = isnan(rise) ? NAN : (float)(rise > work->options.loss_rise),
                           .alarms = alarms > 0 ? (float)alarms : 0,
                           .slope_mean = NAN,
                           .line_loss_share = NAN,
                           .loss_rise = NAN,
                           .loss_rate = NAN,
                           .loss_rise_at_fall = NAN,
                           .alarm_rate = NAN,
                           .alarms_at_fall = NAN};
}

gs_indicators gs_indicators_summary(const gs_indicator_work *work) {
    const int64_t days = work->days.count;
    const float *rises = work->evidence.loss_rise;
    gs_indicators summary = gs_indicators_on(work, 0);
    float highest = -1, losses = 0, known = 0, largest_rise = NAN;
    for (int64_t day = 0; day < days; day++) {
        const gs_indicators today = gs_indicators_on(work, day);
        const float weight = today.slope / (float)work->options.indicator_days +
                             (float)(today.line_loss > 0) + today.alarms;
        if (weight >= highest)
            summary = today, highest = weight;
        if (rises && !isnan(rises[day])) {
            losses += today.line_loss, known++;
            largest_rise = largest_rise > rises[day] ? largest_rise : rises[day];
        }
    }
    summary.slope_mean = gs_ratio(work->falls_before[days], days);
    summary.alarm_rate = gs_ratio(work->alarms_before[days], days);
    summary.line_loss_share = gs_ratio(losses, known);
    summary.loss_rise = largest_rise;
    summary.loss_rate = rises ? work->evidence.loss_rate : NAN;
    const int64_t fall = gs_find_changes(work->finder, work->use).fall.onset;
    summary.loss_rise_at_fall = rises && fall >= 0 ? rises[fall] : NAN;
    summary.alarms_at_fall = fall >= 0 ? gs_indicators_on(work, fall).alarms : NAN;
    return summary;
}
