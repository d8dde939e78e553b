#include "src/base/numeric.h"
#include "src/features/profile_internal.h"

#include <string.h>

enum { FEATURES = sizeof(gs_profile) / sizeof(float) };

bool gs_period_meets(const gs_columns *period, gs_feature_need need) {
    const int64_t step = gs_step_seconds(period), length = step * period->steps;
    const bool meets[GS_ALARM_LOG + 1] = {[GS_ANY_PERIOD] = true,
                                          [GS_HOURS] = (step < GS_DAY),
                                          [GS_DAYS] = (length > 2 * GS_DAY),
                                          [GS_WEEKS] = step <= GS_DAY && length >= 2 * GS_WEEK,
                                          [GS_ONE_DAY] = step < GS_DAY && length <= 2 * GS_DAY,
                                          [GS_FEW_WEEKS] = step == GS_DAY && length <= 9 * GS_WEEK,
                                          [GS_YEARS] = length >= 14 * (int64_t)GS_MONTH};
    return meets[need];
}

static int64_t spell_steps(const gs_columns *period, int64_t learned_steps) {
    const int64_t length = gs_step_seconds(period) * learned_steps;
    const int64_t seconds = length >= 26 * GS_WEEK ? GS_WEEK : length >= GS_WEEK ? GS_DAY : 0;
    return gs_max(1, gs_steps_in(period, seconds));
}

// Spells are counted back from the end of the period, so that the latest one is whole.
static void plan_spells(gs_pool *pool, int64_t steps, gs_profiler *profiler) {
    const gs_columns *period = &profiler->period;
    const int64_t count = gs_ceil_div(period->steps, steps);
    float *winter = GS_NEW(pool, float, count);
    profiler->season = GS_NEW(pool, uint8_t, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t time = gs_step_time(period, period->steps - (count - i) * steps + steps / 2);
        profiler->season[i] = (uint8_t)(gs_time_date(time).month % 12 / 3);
        // A faint yearly wave that peaks in mid-January. Each meter's fit finds its size and sign,
        // so no meter's features depend on the other meters in the file.
        winter[i] = (float)(1 + 0.01 * cos(2 * M_PI * (double)(time - 15 * GS_DAY) / GS_YEAR));
    }
    const float *season = gs_period_meets(period, GS_YEARS) ? winter : NULL;
    profiler->spells = (gs_spells){
        .steps = steps,
        .count = count,
        .level = GS_NEW(pool, float, count),
        .finder = gs_change_finder_create(pool, count, season, gs_clamp(count / 8, 1, 4))};
}

static gs_profiler *create_profiler(gs_pool *pool, const gs_columns *period,
                                    int64_t learned_steps) {
    const int64_t steps = period->steps;
    gs_profiler *profiler = GS_NEW(pool, gs_profiler, 1);
    *profiler = (gs_profiler){.period = *period,
                              .week = gs_week_cycle(pool, period),
                              .day = gs_day_cycle(pool, period),
                              .use_by_step = GS_NEW(pool, float, steps),
                              .use = GS_NEW(pool, float, steps),
                              .before = GS_NEW(pool, int32_t, steps + 1),
                              .step = GS_NEW(pool, int32_t, steps),
                              .signed_moves = GS_NEW(pool, float, steps + 1) + 1,
                              .moves = GS_NEW(pool, float, steps),
                              .scratch = GS_NEW(pool, float, steps)};
    plan_spells(pool, spell_steps(period, learned_steps), profiler);
    return profiler;
}

static void load_readings(gs_profiler *meter, const float *readings) {
    int32_t *step = meter->step;
    const int64_t count = meter->count = gs_pack_series(
        readings, 0, meter->period.steps, meter->use, &(gs_reading_places){step, meter->before});
    meter->first = count ? step[0] : 0;
    meter->end = count ? step[count - 1] + 1 : 0;
}

static void extract(void *self, const float *readings, float *features) {
    gs_profiler *meter = self;
    for (int i = 0; i < FEATURES; i++)
        features[i] = NAN;
    gs_profile *profile = (gs_profile *)features;
    load_readings(meter, readings);
    profile->missing_share = 1 - gs_ratio(meter->count, meter->period.steps);
    if (!meter->count)
        return;
    gs_profile_level(meter, profile);
    gs_unpack_series(meter->use, meter->before, 0, meter->period.steps, meter->use_by_step);
    gs_profile_runs(meter, profile);
    gs_profile_moves(meter, profile);
    gs_profile_trends(meter, profile);
    gs_profile_cycles(meter, profile);
    if (gs_period_meets(&meter->period, GS_ONE_DAY))
        gs_profile_one_day(meter, profile);
}

void gs_profile_start_history(const gs_extractor *extractor, int64_t start, float *features) {
    const gs_profiler *meter = extractor->self;
    gs_profile *profile = (gs_profile *)features;
    const int64_t steps = meter->period.steps;
    profile->missing_share = 1 - gs_ratio(meter->count, gs_max(0, steps - start));
    if (!meter->count)
        return;
    profile->leading_gap = gs_ratio(meter->first - start, steps);
    gs_profile_missing_parts(meter, start, profile);
}

gs_extractor gs_profile_extractor(gs_pool *pool, const gs_columns *period, int64_t learned_steps) {
    const char **names = GS_NEW(pool, const char *, FEATURES);
    const char **useful = GS_NEW(pool, const char *, FEATURES);
    int64_t useful_count = 0;
    for (const gs_feature *feature = gs_profile_features; feature->name; feature++)
        for (int i = 0; i < feature->count; i++) {
            names[feature->first + i] = gs_feature_column(pool, feature, i);
            const bool before_start = feature->need == GS_FEW_WEEKS && i >= period->steps;
            if (gs_period_meets(period, feature->need) && !before_start)
                useful[useful_count++] = names[feature->first + i];
        }
    return (gs_extractor){.columns = gs_named_columns(names, FEATURES),
                          .useful = gs_named_columns(useful, useful_count),
                          .self = create_profiler(pool, period, learned_steps),
                          .apply = extract};
}
