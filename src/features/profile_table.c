// Saved models refer to features by name: a feature may be added, but never renamed or redefined.
#include "src/features/changes.h"
#include "src/features/indicators.h"
#include "src/features/profile_internal.h"

#include <stdlib.h>
#include <string.h>

#define FEATURE(member, needs, in_unit, text)                                                      \
    {                                                                                              \
        .name = #member, .first = offsetof(gs_profile, member) / sizeof(float),                    \
        .count = sizeof((gs_profile *)0)->member / (sizeof(float)), .need = GS_##needs,            \
        .unit = (in_unit), .meaning = (text)                                                       \
    }

const gs_feature gs_profile_features[] = {
    FEATURE(mean, ANY_PERIOD, "kWh", "mean use"),
    FEATURE(minimum, ANY_PERIOD, "kWh", "lowest reading"),
    FEATURE(p10, ANY_PERIOD, "kWh", "use that a tenth of the readings stay below"),
    FEATURE(p25, ANY_PERIOD, "kWh", "lower quartile of use"),
    FEATURE(median, ANY_PERIOD, "kWh", "median use"),
    FEATURE(p75, ANY_PERIOD, "kWh", "upper quartile of use"),
    FEATURE(p90, ANY_PERIOD, "kWh", "use that a tenth of the readings exceed"),
    FEATURE(maximum, ANY_PERIOD, "kWh", "highest reading"),
    FEATURE(least_positive, ANY_PERIOD, "kWh", "lowest reading above zero"),
    FEATURE(mean_positive, ANY_PERIOD, "kWh", "mean of the readings above zero"),

    FEATURE(deviation, ANY_PERIOD, "kWh", "standard deviation of use"),
    FEATURE(variation, ANY_PERIOD, "ratio", "standard deviation against the mean"),
    FEATURE(skew, ANY_PERIOD, "", "skewness of use"),
    FEATURE(kurtosis, ANY_PERIOD, "", "kurtosis of use"),
    FEATURE(quartile_spread, ANY_PERIOD, "ratio", "range between the quartiles against the mean"),
    FEATURE(floor_ratio, ANY_PERIOD, "ratio", "lowest reading against the lower quartile"),
    FEATURE(base_ratio, ANY_PERIOD, "ratio", "base load against the mean"),
    FEATURE(median_ratio, ANY_PERIOD, "ratio", "median against the mean"),
    FEATURE(peak_ratio, ANY_PERIOD, "ratio", "highest reading against the mean"),

    FEATURE(zero_share, ANY_PERIOD, "share", "readings that show no use"),
    FEATURE(negative_share, ANY_PERIOD, "share", "negative readings"),
    FEATURE(low_share, ANY_PERIOD, "share", "readings below a quarter of the mean"),
    FEATURE(zero_run_rate, ANY_PERIOD, "share", "readings that begin a run of zeros"),
    FEATURE(longest_zero_run, ANY_PERIOD, "share", "readings in the longest run of zeros"),
    FEATURE(leading_zeros, ANY_PERIOD, "share", "readings before the first use"),
    FEATURE(trailing_zeros, ANY_PERIOD, "share", "readings since the last use"),

    FEATURE(distinct_share, ANY_PERIOD, "share", "readings that differ from all others before"),
    FEATURE(commonest_share, ANY_PERIOD, "share", "readings with the commonest value above zero"),
    FEATURE(repeat_share, ANY_PERIOD, "share", "readings above zero that repeat the one before"),
    FEATURE(whole_share, ANY_PERIOD, "share", "readings above zero in whole kWh"),
    FEATURE(tenths_share, ANY_PERIOD, "share", "readings above zero in whole tenths of a kWh"),
    FEATURE(hundredths_share, ANY_PERIOD, "share", "readings above zero in whole hundredths"),
    FEATURE(finest_difference, ANY_PERIOD, "kWh", "smallest difference between two readings"),

    FEATURE(missing_share, ANY_PERIOD, "share", "missing readings"),
    FEATURE(leading_gap, DAYS, "share", "part of the period before the first reading"),
    FEATURE(trailing_gap, DAYS, "share", "part of the period since the last reading"),
    FEATURE(inner_missing_share, DAYS, "share", "readings missing between the first and the last"),
    FEATURE(gap_rate, DAYS, "share", "readings that a gap follows"),
    FEATURE(longest_gap, DAYS, "share", "part of the period in the longest inner gap"),
    FEATURE(after_gap_ratio, DAYS, "ratio", "first reading after a gap against the mean"),
    FEATURE(part_missing, DAYS, "share", "missing readings in each eighth of the period"),

    FEATURE(mean_move, ANY_PERIOD, "kWh", "mean change from one reading to the next"),
    FEATURE(roughness, ANY_PERIOD, "ratio", "mean relative change between readings"),
    FEATURE(move_p10, ANY_PERIOD, "ratio", "relative change that a tenth of changes stay below"),
    FEATURE(move_p25, ANY_PERIOD, "ratio", "lower quartile of the relative changes"),
    FEATURE(move_median, ANY_PERIOD, "ratio", "median relative change between readings"),
    FEATURE(move_p75, ANY_PERIOD, "ratio", "upper quartile of the relative changes"),
    FEATURE(move_p90, ANY_PERIOD, "ratio", "relative change that a tenth of changes exceed"),
    FEATURE(largest_rise, ANY_PERIOD, "ratio", "largest rise between readings against the mean"),
    FEATURE(largest_drop, ANY_PERIOD, "ratio", "largest drop between readings against the mean"),
    FEATURE(rise_share, ANY_PERIOD, "share", "changes that are rises"),
    FEATURE(turn_share, ANY_PERIOD, "share", "readings at which use turns up or down"),
    FEATURE(move_skew, ANY_PERIOD, "", "how much sharper rises are than drops"),
    FEATURE(move_kurtosis, ANY_PERIOD, "", "how much a few changes stand out"),
    FEATURE(autocorrelation, ANY_PERIOD, "", "correlation with the use 1 to 4 steps earlier"),

    FEATURE(part_level, ANY_PERIOD, "ratio", "use in each eighth of the period against the mean"),
    FEATURE(quarter_roughness, ANY_PERIOD, "ratio", "roughness in each quarter of the readings"),
    FEATURE(first_ratio, ANY_PERIOD, "ratio", "use in the first spell against the mean"),
    FEATURE(last_ratio, ANY_PERIOD, "ratio", "use in the last spell against the mean"),
    FEATURE(trend, ANY_PERIOD, "ratio", "fitted change over the readings against the mean"),
    FEATURE(trend_correlation, ANY_PERIOD, "", "correlation of use with time"),
    FEATURE(slow_variation, ANY_PERIOD, "ratio", "deviation of the spells against the mean"),
    FEATURE(lowest_spell, ANY_PERIOD, "ratio", "lowest use over four spells against the mean"),
    FEATURE(highest_spell, ANY_PERIOD, "ratio", "highest use over four spells against the mean"),
    FEATURE(recent_ratio, ANY_PERIOD, "ratio", "use in the last quarter against the first"),
    FEATURE(roughness_change, ANY_PERIOD, "ratio",
            "roughness in the last quarter against the first"),
    FEATURE(repeat_change, DAYS, "share", "growth of repeated readings, first quarter to last"),
    FEATURE(zero_change, DAYS, "share", "growth of zero readings, first quarter to last"),

    FEATURE(fall_ratio, ANY_PERIOD, "ratio", "use after the clearest lasting fall against before"),
    FEATURE(fall_strength, ANY_PERIOD, "share", "variation that this fall explains"),
    FEATURE(fall_position, ANY_PERIOD, "share", "part of the period before this fall"),
    FEATURE(level_before_fall, DAYS, "kWh", "use before this fall"),
    FEATURE(level_after_fall, DAYS, "kWh", "use after this fall"),
    FEATURE(fall_roughness_ratio, DAYS, "ratio", "roughness after this fall against before"),
    FEATURE(rise_ratio, ANY_PERIOD, "ratio", "use before the clearest lasting rise against after"),
    FEATURE(rise_strength, ANY_PERIOD, "share", "variation that this rise explains"),

    FEATURE(weekday_level, WEEKS, "ratio", "use on each weekday, from Monday, against the mean"),
    FEATURE(weekend_ratio, WEEKS, "ratio", "use at weekends against the mean"),
    FEATURE(weekday_spread, WEEKS, "ratio", "deviation of the weekdays against the mean"),
    FEATURE(week_autocorrelation, WEEKS, "", "correlation with the use a week earlier"),
    FEATURE(rhythm_kept, WEEKS, "", "likeness of the early and the late rhythm of use"),
    FEATURE(rhythm_sizes_kept, WEEKS, "", "likeness of the early and the late times of change"),
    FEATURE(new_jump, WEEKS, "", "growth of a jump in use at one weekday or hour"),

    FEATURE(season_level, YEARS, "ratio", "use in each season, from December, against the mean"),
    FEATURE(year_ratio, YEARS, "ratio", "use in the latest 13 weeks against a year earlier"),
    FEATURE(lowest_year_ratio, YEARS, "ratio", "lowest use of 13 weeks against a year earlier"),
    FEATURE(highest_year_ratio, YEARS, "ratio", "highest use of 13 weeks against a year earlier"),
    FEATURE(year_correlation, YEARS, "", "correlation with the use a year earlier"),

    FEATURE(hour_level, HOURS, "ratio", "use in each hour, from midnight, against the mean"),
    FEATURE(peak_hour, HOURS, "hour", "time of the highest use"),
    FEATURE(trough_hour, HOURS, "hour", "time of the lowest use"),
    FEATURE(rise_hour, HOURS, "hour", "time of the steepest rise"),
    FEATURE(drop_hour, HOURS, "hour", "time of the steepest drop"),
    FEATURE(night_base_ratio, HOURS, "ratio", "use from 2 to 6 against use from 18 to 22"),

    FEATURE(day_level, FEW_WEEKS, "ratio",
            "use on each day, from the latest back, against the mean"),

    FEATURE(two_hour_floor, ONE_DAY, "ratio", "lowest use in each two hours against the base load"),
    FEATURE(high_roughness, ONE_DAY, "ratio", "roughness while use is above its mean"),
    FEATURE(least_roughness, ONE_DAY, "ratio", "roughness of the steadiest five readings"),
    FEATURE(usual_switch, ONE_DAY, "kWh", "upper quartile of the changes between readings"),
    FEATURE(large_switch, ONE_DAY, "kWh", "change between readings that a tenth exceed"),
    FEATURE(peak_tail, ONE_DAY, "", "how much higher use is just after peaks than just before"),
    FEATURE(log_autocorrelation, ONE_DAY, "", "correlation of log use with two steps earlier"),
    FEATURE(within_hour_drift, ONE_DAY, "", "how much use rises within the hours of the clock"),
    FEATURE(move_memory, ONE_DAY, "", "correlation of each change with the next"),
    FEATURE(double_move_skew, ONE_DAY, "", "how much sharper rises over two steps are than drops"),
    FEATURE(double_move_ratio, ONE_DAY, "ratio", "median change over two steps against over one"),
    {0},
};

static const gs_feature *find(const gs_feature *table, const char *column, int *member) {
    for (const gs_feature *feature = table; feature->name; feature++) {
        const size_t length = strlen(feature->name);
        if (strncmp(column, feature->name, length) != 0)
            continue;
        const bool numbered = feature->count > 1 && column[length] == '_';
        const long number = numbered ? strtol(column + length + 1, NULL, 10) : !column[length];
        if (number >= 1 && number <= feature->count) {
            *member = (int)number;
            return feature;
        }
    }
    return NULL;
}

const gs_feature *gs_profile_feature(const char *column, int *member) {
    const gs_feature *feature = find(gs_profile_features, column, member);
    feature = feature ? feature : find(gs_change_feature_table, column, member);
    return feature ? feature : find(gs_indicator_features, column, member);
}

const char *gs_feature_column(gs_pool *pool, const gs_feature *feature, int member) {
    return feature->count > 1 ? gs_format(pool, "%s_%d", feature->name, member + 1) : feature->name;
}
