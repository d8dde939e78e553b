#include "src/features/changes.h"

// The meaning, and for a family perhaps the names of its members, come last.
#define FEATURE(title, member, in_unit, ...)                                                       \
    { .name = (title), GS_FEATURE_AT(gs_change_features, member), .unit = (in_unit), __VA_ARGS__ }
#define PLAIN(member, unit, ...) FEATURE(#member, member, unit, __VA_ARGS__)
#define FALL(member, unit, ...)                                                                    \
    FEATURE("step_" #member, step.member, unit, "the best-fitting lasting fall: " __VA_ARGS__),    \
        FEATURE("sharp_" #member, sharp.member, unit, "the sharpest lasting fall: " __VA_ARGS__)

const gs_feature gs_change_feature_table[] = {
    FALL(age, "days", "days since it"),
    FALL(history_before, "days", "days of readings before it"),
    FALL(drop, "", "drop over {} days on each side", "3|10|30|91|all"),
    FALL(score, "", "drop over {} days, against the noise", "10|all"),
    FALL(drop_now, "", "drop from before it to the latest {} days", "10|45"),
    FALL(quantile_drop, "", "drop of the {} use", "lowest|low|median|high|highest"),
    FALL(peak_before, "", "how far use had risen just before it"),
    FALL(largest_recovery, "", "highest fortnight since, against use before it"),
    FALL(share_back, "share", "days since that reached the earlier median"),
    FALL(roughness_ratio, "ratio", "roughness after it against before"),
    FALL(roughness_after, "", "roughness after it"),
    FALL(share_at_cap, "share", "readings since that lie at their highest"),
    FALL(drop_last_year, "", "drop on the same date a year earlier"),
    FALL(season_follow, "", "correlation of use since with the season"),
    FALL(week_kept, "", "likeness of the week before and after it"),
    FALL(season_move, "", "how far the season moved around it"),
    PLAIN(history_days, "days", "days of readings in the present history"),
    PLAIN(recent_level, "kWh", "use in the latest two months"),
    PLAIN(overall_level, "kWh", "use over the present history"),
    PLAIN(season_sensitivity, "", "how strongly use follows the season"),
    PLAIN(month_level, "", "log use in month {}, from the latest back"),
    PLAIN(latest_level, "", "log use in the latest {} days", "4|14"),
    PLAIN(year_drop, "", "drop in the latest {} from a year earlier", "month|3 months|6 months"),
    PLAIN(rise_score, "", "the best-fitting lasting rise, against the noise"),
    PLAIN(rise_age, "days", "days since that rise"),
    PLAIN(rise_size, "", "size of that rise"),
    PLAIN(recent_roughness, "", "mean change of log use, lately"),
    PLAIN(overall_roughness, "", "mean change of log use"),
    PLAIN(recent_skew, "", "skew of log use, lately"),
    PLAIN(recent_spread, "", "spread of log use, lately"),
    PLAIN(recent_floor, "", "lowest log use against the median, lately"),
    PLAIN(recent_cap_share, "share", "latest readings that lie at their highest"),
    PLAIN(recent_zeros, "share", "latest readings that show no use"),
    PLAIN(overall_zeros, "share", "readings of the present history that show no use"),
    PLAIN(zero_days, "days", "days since the last use"),
    PLAIN(flat_days, "days", "days for which the reading has not changed"),
    PLAIN(recent_missing, "share", "latest readings that are missing"),
    PLAIN(silent_days, "days", "days since the last reading"),
    {0},
};

gs_columns gs_change_columns(gs_pool *pool) {
    const char **names = GS_NEW(pool, const char *, GS_CHANGE_FEATURES);
    for (const gs_feature *feature = gs_change_feature_table; feature->name; feature++)
        for (int i = 0; i < feature->count; i++)
            names[feature->first + i] = gs_feature_column(pool, feature, i);
    return gs_named_columns(names, GS_CHANGE_FEATURES);
}
