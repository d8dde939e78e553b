// Features of long-term change: parts of the period, trend, lasting changes, year on year.
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/profile_internal.h"

enum { SPELLS_AT_ONCE = 8 };

// The ratio of two amounts that may both be zero. It is 1 where they are equal, and at most 21.
static float bounded_ratio(float amount, float reference) {
    const float floor = 0.05f * amount + 1e-20f;
    return (amount + floor) / (reference + floor);
}

static float use_between(const gs_profiler *meter, int64_t first_step, int64_t end_step) {
    return gs_mean_between(meter->use, meter->before[first_step], meter->before[end_step]);
}

static int64_t spell_start(const gs_profiler *meter, int64_t spell) {
    return gs_max(0, meter->period.steps - (meter->spells.count - spell) * meter->spells.steps);
}

static int64_t part_start(const gs_profiler *meter, int part) {
    return meter->period.steps * part / GS_PARTS;
}

static int64_t part_end(const gs_profiler *meter, int part) {
    return gs_max(part_start(meter, part) + 1, part_start(meter, part + 1));
}

void gs_profile_missing_parts(const gs_profiler *meter, int64_t start, gs_profile *profile) {
    for (int part = 0; part < GS_PARTS; part++) {
        const int64_t end = part_end(meter, part),
                      first = gs_clamp(start, part_start(meter, part), end);
        profile->part_missing[part] =
            1 - gs_ratio(meter->before[end] - meter->before[first], end - first);
    }
}

static void describe_parts(const gs_profiler *meter, gs_profile *profile) {
    for (int part = 0; part < GS_PARTS; part++)
        profile->part_level[part] = gs_ratio(
            use_between(meter, part_start(meter, part), part_end(meter, part)), meter->mean);
    gs_profile_missing_parts(meter, 0, profile);
}

// Single days are useful because a cold snap or a festival moves most honest meters on the same
// days.
static void describe_latest_days(const gs_profiler *meter, gs_profile *profile) {
    const int64_t steps = meter->period.steps;
    for (int64_t i = meter->before[gs_max(0, steps - GS_LATEST_DAYS)]; i < meter->count; i++)
        profile->day_level[steps - 1 - meter->step[i]] = gs_ratio(meter->use[i], meter->mean);
}

// How much the share of zeros among `values` grew from the first quarter to the last.
static float growth_of_zeros(const float *values, int64_t count) {
    const int64_t quarter = count / 4;
    return gs_ratio(gs_array_count_below(values + count - quarter, quarter, 1e-30f) -
                        gs_array_count_below(values, quarter, 1e-30f),
                    quarter);
}

// These are quarters of the meter's own readings, not of the period, so that a meter that joined
// late has all four.
static void describe_quarters(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count, moves = count - 1;
    float *roughness = profile->quarter_roughness;
    for (int i = 0; i < GS_QUARTERS; i++)
        roughness[i] = gs_mean_between(meter->moves, moves * i / 4, moves * (i + 1) / 4);
    profile->roughness_change = bounded_ratio(roughness[GS_QUARTERS - 1], roughness[0]);
    profile->recent_ratio = bounded_ratio(gs_mean_between(meter->use, count - count / 4, count),
                                          gs_mean_between(meter->use, 0, count / 4));
    profile->zero_change = growth_of_zeros(meter->use, count);
    profile->repeat_change = growth_of_zeros(meter->moves, moves);
}

// Adds up several spells side by side, since each addition must wait for the one before it.
GS_INLINE void measure_spells_from(const gs_profiler *meter, int64_t spell, int spells) {
    const int64_t first = spell_start(meter, spell), steps = spell_start(meter, spell + 1) - first;
    const float *use = meter->use_by_step + first;
    const int32_t *before = meter->before + first;
    float sums[SPELLS_AT_ONCE] = {0};
    for (int64_t t = 0; t < steps; t++)
        for (int i = 0; i < spells; i++)
            sums[i] += use[i * steps + t];
    for (int i = 0; i < spells; i++) {
        const int32_t count = before[(i + 1) * steps] - before[i * steps];
        const float level = sums[i] / (float)count;
        meter->spells.level[spell + i] = count ? level : NAN;
    }
}

// The first spell may be shorter than the others.
GS_VECTORISED static void measure_spells(const gs_profiler *meter) {
    const int64_t count = meter->spells.count, singles = 1 + (count - 1) % SPELLS_AT_ONCE;
    for (int64_t spell = 0; spell < singles; spell++)
        measure_spells_from(meter, spell, 1);
    for (int64_t spell = singles; spell < count; spell += SPELLS_AT_ONCE)
        measure_spells_from(meter, spell, SPELLS_AT_ONCE);
}

GS_VECTORISED static void describe_spells(const gs_profiler *meter, gs_profile *profile) {
    float *levels = meter->scratch, least, most;
    const int64_t count = gs_copy_observed(meter->spells.level, meter->spells.count, levels);
    const gs_fitted_line line = gs_fit_line(NULL, meter->spells.level, meter->spells.count);
    profile->trend = gs_ratio(line.slope * (float)count, meter->mean);
    profile->trend_correlation = line.correlation;
    profile->first_ratio = gs_ratio(levels[0], meter->mean);
    profile->last_ratio = gs_ratio(levels[count - 1], meter->mean);
    if (count < 4)
        return;
    for (int64_t i = 0; i + 3 < count; i++)
        levels[i] = (levels[i] + levels[i + 1] + levels[i + 2] + levels[i + 3]) / 4;
    gs_array_range(levels, count - 3, &least, &most);
    profile->lowest_spell = gs_ratio(least, meter->mean);
    profile->highest_spell = gs_ratio(most, meter->mean);
    profile->slow_variation = gs_ratio(gs_array_moments(levels, count - 3).deviation, meter->mean);
}

static void describe_changes(const gs_profiler *meter, gs_profile *profile) {
    const gs_changes changes = gs_find_changes(meter->spells.finder, meter->spells.level);
    const gs_change *fall = &changes.fall, *rise = &changes.rise;
    profile->fall_strength = fall->strength;
    profile->rise_strength = rise->strength;
    profile->fall_ratio = fall->onset < 0 ? 1 : bounded_ratio(fall->after, fall->before);
    profile->rise_ratio = rise->onset < 0 ? 1 : bounded_ratio(rise->before, rise->after);
    if (fall->onset < 0)
        return;
    const int64_t onset = spell_start(meter, fall->onset), before = meter->before[onset];
    profile->fall_position = gs_ratio(onset, meter->period.steps);
    profile->level_before_fall = fall->before;
    profile->level_after_fall = fall->after;
    profile->fall_roughness_ratio =
        bounded_ratio(gs_mean_between(meter->moves, before, meter->count - 1),
                      gs_mean_between(meter->moves, 0, before - 1));
}

static void describe_seasons(const gs_profiler *meter, gs_profile *profile) {
    float sums[GS_SEASONS] = {0}, counts[GS_SEASONS] = {0};
    const float *level = meter->spells.level;
    for (int64_t i = 0, count = meter->spells.count; i < count;) {
        const int season = meter->season[i];
        float sum = sums[season], spells = counts[season];
        for (; i < count && meter->season[i] == season; i++)
            if (!isnan(level[i]))
                sum += level[i], spells++;
        sums[season] = sum, counts[season] = spells;
    }
    for (int season = 0; season < GS_SEASONS; season++)
        profile->season_level[season] = gs_ratio(sums[season], counts[season] * meter->mean);
}

// Compares windows of a quarter of a year with the same window a year earlier. They overlap by
// half, and count back from the last reading.
static void describe_years(const gs_profiler *meter, gs_profile *profile) {
    const int64_t year = gs_max(1, gs_steps_in(&meter->period, GS_YEAR));
    const int64_t window = gs_ceil_div(year, 4), stride = gs_ceil_div(year, 8);
    for (int64_t end = meter->end; end - year > meter->first + window / 2; end -= stride) {
        const float ratio =
            bounded_ratio(use_between(meter, end - window, end),
                          use_between(meter, gs_max(0, end - year - window), end - year));
        if (end == meter->end)
            profile->year_ratio = ratio;
        profile->lowest_year_ratio = fminf(profile->lowest_year_ratio, ratio);
        profile->highest_year_ratio = fmaxf(profile->highest_year_ratio, ratio);
    }
    const gs_spells *spells = &meter->spells;
    const int64_t lag = gs_min(year / spells->steps, spells->count);
    profile->year_correlation =
        gs_fit_line(spells->level, spells->level + lag, spells->count - lag).correlation;
}

void gs_profile_trends(const gs_profiler *meter, gs_profile *profile) {
    describe_parts(meter, profile);
    describe_quarters(meter, profile);
    measure_spells(meter);
    describe_spells(meter, profile);
    describe_changes(meter, profile);
    if (gs_period_meets(&meter->period, GS_FEW_WEEKS))
        describe_latest_days(meter, profile);
    if (gs_period_meets(&meter->period, GS_YEARS)) {
        describe_seasons(meter, profile);
        describe_years(meter, profile);
    }
}
