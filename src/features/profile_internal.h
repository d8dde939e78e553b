// Internal to the profile_*.c files. profile_table.c gives each feature's meaning.
//
// Three terms recur in the features' names. A "move" is the change from one reading to the next.
// "Roughness" is the mean size of the moves, each relative to the sum of its two readings. A
// "spell" is a week, a day or one step: the interval that the trend features average over.
#pragma once

#include "src/features/arrays.h"
#include "src/features/change_point.h"
#include "src/features/cycle.h"
#include "src/features/packing.h"
#include "src/features/profile.h"
#include "src/features/sorted_sample.h"

enum { GS_PARTS = 8, GS_QUARTERS = 4, GS_SEASONS = 4, GS_LATEST_DAYS = 28 };

// One row of features. It holds only floats, so it can be read as an array.
typedef struct {
    float mean, minimum, p10, p25, median, p75, p90, maximum, least_positive, mean_positive;
    float deviation, variation, skew, kurtosis, quartile_spread;
    float floor_ratio, base_ratio, median_ratio, peak_ratio;
    float zero_share, negative_share, low_share;
    float zero_run_rate, longest_zero_run, leading_zeros, trailing_zeros;
    float distinct_share, commonest_share, repeat_share, whole_share, tenths_share;
    float hundredths_share, finest_difference;
    float missing_share, leading_gap, trailing_gap, inner_missing_share, gap_rate, longest_gap;
    float after_gap_ratio, part_missing[GS_PARTS];
    float mean_move, roughness, move_p10, move_p25, move_median, move_p75, move_p90;
    float largest_rise, largest_drop, rise_share, turn_share, move_skew, move_kurtosis;
    float autocorrelation[4];
    float part_level[GS_PARTS], quarter_roughness[GS_QUARTERS], first_ratio, last_ratio;
    float trend, trend_correlation, slow_variation, lowest_spell, highest_spell, recent_ratio;
    float roughness_change, repeat_change, zero_change;
    float fall_ratio, fall_strength, fall_position, level_before_fall, level_after_fall;
    float fall_roughness_ratio, rise_ratio, rise_strength;
    float weekday_level[GS_WEEKDAYS], weekend_ratio, weekday_spread, week_autocorrelation;
    float rhythm_kept, rhythm_sizes_kept, new_jump;
    float season_level[GS_SEASONS], year_ratio, lowest_year_ratio, highest_year_ratio;
    float year_correlation;
    float hour_level[GS_DAY_HOURS], peak_hour, trough_hour, rise_hour, drop_hour;
    float night_base_ratio;
    float day_level[GS_LATEST_DAYS];
    float two_hour_floor[GS_DAY_HOURS / 2], high_roughness, least_roughness;
    float usual_switch, large_switch, peak_tail, log_autocorrelation, within_hour_drift;
    float move_memory, double_move_skew, double_move_ratio;
} gs_profile;

// The series averaged over spells.
typedef struct {
    int64_t steps, count; // steps in a spell, and spells in the period
    float *level;         // [count]: the current meter's mean use, NaN where it has no readings
    gs_change_finder *finder;
} gs_spells;

typedef struct {
    gs_columns period;
    gs_cycle week, day;
    uint8_t *season; // of each spell; 0 is December to February
    gs_spells spells;

    // The current meter. `use` holds its `count` readings without the gaps, which gs_profile_level
    // clamps between 0 and a cap.
    int64_t count, first, end; // steps [first, end) reach from its first reading to its last
    float mean;
    float *use;
    float *use_by_step; // the same at their steps, with 0 in the gaps
    int32_t *before;    // [steps + 1]: how many readings precede a step, and so its place in `use`
    int32_t *step;      // of each reading
    // [count - 1]: each change, as a share of the two readings' sum. A 0 lies before the first.
    float *signed_moves;
    float *moves; // their absolute values
    float *scratch;
} gs_profiler;

bool gs_period_meets(const gs_columns *period, gs_feature_need need);

// Each fills its own features, and may use the results of those above it, so they run in this
// order. The meter has at least one reading.
void gs_profile_level(gs_profiler *meter, gs_profile *profile);
void gs_profile_runs(const gs_profiler *meter, gs_profile *profile);
void gs_profile_moves(const gs_profiler *meter, gs_profile *profile);
void gs_profile_trends(const gs_profiler *meter, gs_profile *profile);
void gs_profile_cycles(const gs_profiler *meter, gs_profile *profile);
void gs_profile_one_day(const gs_profiler *meter, gs_profile *profile);
// Of each part of the period, as far as it lies from the step `start` on.
void gs_profile_missing_parts(const gs_profiler *meter, int64_t start, gs_profile *profile);

// NaN for an empty range.
static inline float gs_mean_between(const float *values, int64_t first, int64_t end) {
    return end > first ? gs_array_sum(values + first, end - first) / (float)(end - first) : NAN;
}
