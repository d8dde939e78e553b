#include "src/evidence/topics.h"

#include "src/base/numeric.h"
#include "src/features/records.h"

#include <string.h>

// "About" marks a feature that a long series takes from a sample of its readings.
static const gs_topic_entry ENTRIES[] = {
    {GS_TOPIC_TREND,
     "fall_ratio fall_strength fall_position level_after_fall "
     "fall_roughness_ratio rise_ratio rise_strength part_level first_ratio "
     "last_ratio recent_ratio trend trend_correlation slow_variation lowest_spell "
     "highest_spell year_ratio lowest_year_ratio highest_year_ratio day_level slope slope_mean "
     "month_level latest_level year_drop rise_score rise_age rise_size"},

    {GS_TOPIC_LEVEL, "mean", "average use, spikes apart, is {}", GS_BELOW},
    {GS_TOPIC_LEVEL, "median", "usual use is about {}", GS_BELOW},
    {GS_TOPIC_LEVEL, "p90", "a tenth of the readings exceed about {}", GS_BELOW},
    {GS_TOPIC_LEVEL, "recent_level", "use in the latest two months is {}", GS_BELOW},
    {GS_TOPIC_LEVEL, "overall_level p25 p75 mean_positive deviation level_before_fall"},

    {GS_TOPIC_BASE_LOAD, "minimum", "the lowest reading is {}", GS_BELOW},
    {GS_TOPIC_BASE_LOAD, "p10", "a tenth of the readings are at or below about {}", GS_BELOW},
    {GS_TOPIC_BASE_LOAD, "base_ratio", "use at quiet times is about {} of its average", GS_BELOW},
    {GS_TOPIC_BASE_LOAD, "low_share", "{} of the readings are below a quarter of its average",
     GS_ABOVE},
    {GS_TOPIC_BASE_LOAD, "recent_floor least_positive floor_ratio two_hour_floor"},

    {GS_TOPIC_PEAKS, "maximum", "the highest reading is {}", GS_BELOW},
    {GS_TOPIC_PEAKS, "peak_ratio", "the highest reading is {} of its average"},
    {GS_TOPIC_PEAKS, "recent_cap_share", "{} of the latest readings stop at the same height",
     GS_ABOVE},
    {GS_TOPIC_PEAKS, "median_ratio skew kurtosis"},

    {GS_TOPIC_SPREAD, "variation", "use varies around its average by {}"},
    {GS_TOPIC_SPREAD, "quartile_spread"},

    {GS_TOPIC_ZEROS, "zero_share", "{} of the readings show no use", GS_ABOVE},
    {GS_TOPIC_ZEROS, "longest_zero_run", "the longest run without use takes up {} of the readings",
     GS_ABOVE},
    {GS_TOPIC_ZEROS, "leading_zeros", "the first {} of the readings show no use", GS_ABOVE},
    {GS_TOPIC_ZEROS, "trailing_zeros", "the last {} of the readings show no use", GS_ABOVE},
    {GS_TOPIC_ZEROS, "recent_zeros", "{} of the latest readings show no use", GS_ABOVE},
    {GS_TOPIC_ZEROS, "overall_zeros zero_days zero_run_rate zero_change"},

    {GS_TOPIC_NEGATIVES, "negative_share"},

    {GS_TOPIC_REPEATS, "repeat_share", "{} of the readings repeat the one before, zeros apart",
     GS_ABOVE},
    {GS_TOPIC_REPEATS, "commonest_share", "one value above zero makes up about {} of the readings",
     GS_ABOVE},
    {GS_TOPIC_REPEATS, "distinct_share repeat_change flat_days"},

    {GS_TOPIC_ROUNDING, "whole_share", "about {} of the readings above zero are whole kWh",
     GS_ABOVE},
    {GS_TOPIC_ROUNDING, "tenths_share",
     "about {} of the readings above zero have at most one decimal", GS_ABOVE},
    {GS_TOPIC_ROUNDING, "hundredths_share finest_difference"},

    {GS_TOPIC_GAPS, "missing_share", "{} of the readings are missing", GS_ABOVE},
    {GS_TOPIC_GAPS, "leading_gap", "the first {} of the period has no readings", GS_ABOVE},
    {GS_TOPIC_GAPS, "trailing_gap", "the last {} of the period has no readings", GS_ABOVE},
    {GS_TOPIC_GAPS, "longest_gap", "the longest break in the readings lasts {} of the period",
     GS_ABOVE},
    {GS_TOPIC_GAPS, "gap_rate", "{} of the readings are followed by a gap", GS_ABOVE},
    {GS_TOPIC_GAPS, "after_gap_ratio", "readings just after a gap are {} of its average", GS_BELOW},
    {GS_TOPIC_GAPS, "recent_missing", "{} of the latest readings are missing", GS_ABOVE},
    {GS_TOPIC_GAPS, "silent_days inner_missing_share part_missing"},

    {GS_TOPIC_JUMPS, "mean_move", "from one reading to the next, use changes on average by {}"},
    {GS_TOPIC_JUMPS, "largest_drop", "the sharpest drop between two readings is {} of its average",
     GS_ABOVE},
    {GS_TOPIC_JUMPS, "roughness", "its unevenness from one reading to the next is {}"},
    {GS_TOPIC_JUMPS, "turn_share", "use turns up or down at {} of the readings"},
    {GS_TOPIC_JUMPS, "largest_rise recent_roughness overall_roughness recent_skew recent_spread "
                     "move_p10 move_p25 move_median move_p75 move_p90 rise_share move_skew "
                     "move_kurtosis autocorrelation quarter_roughness roughness_change "
                     "high_roughness least_roughness usual_switch large_switch peak_tail "
                     "log_autocorrelation move_memory double_move_skew double_move_ratio"},

    {GS_TOPIC_WEEK, "weekend_ratio", "use at weekends is {} of its average"},
    {GS_TOPIC_WEEK, "weekday_spread", "the days of the week differ by {} of its average use"},
    {GS_TOPIC_WEEK, "week_autocorrelation weekday_level"},
    {GS_TOPIC_RHYTHM, "rhythm_kept rhythm_sizes_kept new_jump"},
    {GS_TOPIC_YEAR, "year_correlation season_level season_sensitivity"},

    {GS_TOPIC_DAY, "night_base_ratio", "use at night is {} of use in the evening"},
    {GS_TOPIC_DAY, "peak_hour", "use is highest at about {}"},
    {GS_TOPIC_DAY, "trough_hour", "use is lowest at about {}"},
    {GS_TOPIC_DAY, "hour_level rise_hour drop_hour within_hour_drift"},

    {GS_TOPIC_LINE_LOSS, "loss_rate", "its area loses {} of the energy supplied", GS_ABOVE},
    {GS_TOPIC_LINE_LOSS, "loss_rise", "its area's loss once rose by {} of the energy supplied",
     GS_ABOVE},
    {GS_TOPIC_LINE_LOSS, "loss_rise_at_fall",
     "when its use fell, its area's loss rose by {} of the energy supplied", GS_ABOVE},
    {GS_TOPIC_LINE_LOSS, "line_loss line_loss_share"},

    {GS_TOPIC_ALARMS, "alarms", "alarms above the usual number, within one short window: {}",
     GS_ABOVE},
    {GS_TOPIC_ALARMS, "alarms_at_fall",
     "alarms above the usual number, around the time when use fell: {}", GS_ABOVE},
    {GS_TOPIC_ALARMS, "alarm_rate"},

    {GS_TOPIC_PEERS, "use_against_peers", "it uses {} of what customers like it use", GS_BELOW},
    {GS_TOPIC_RECORD, "earlier_thefts", "thefts found here before: {}", GS_ABOVE},
    {GS_TOPIC_NONE, "history_days"},
};

// Whole families, by the start of their names. A customer's tariff or size is no evidence of theft.
static const gs_topic_entry FAMILIES[] = {
    {GS_TOPIC_TREND, "step_"},           {GS_TOPIC_TREND, "sharp_"},
    {GS_TOPIC_LINE_LOSS, "balance_"},    {GS_TOPIC_LINE_LOSS, "area_"},
    {GS_TOPIC_NONE, GS_CATEGORY_PREFIX}, {GS_TOPIC_NONE, GS_NUMBER_PREFIX},
    {GS_TOPIC_NONE, GS_EVENT_PREFIX}};

const gs_topic_entry *gs_topic_of(const char *feature) {
    for (const gs_topic_entry *entry = ENTRIES; entry < ENTRIES + GS_COUNT(ENTRIES); entry++)
        for (const char *name = entry->features; *name; name += strspn(name, " ")) {
            const size_t length = strcspn(name, " ");
            if (length == strlen(feature) && !strncmp(name, feature, length))
                return entry;
            name += length;
        }
    for (const gs_topic_entry *entry = FAMILIES; entry < FAMILIES + GS_COUNT(FAMILIES); entry++)
        if (!strncmp(feature, entry->features, strlen(entry->features)))
            return entry;
    return NULL;
}
