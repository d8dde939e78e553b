// The `change` features: how a meter's use has fallen or risen over its own history, up to some
// day, once the season that all meters share is taken out. They say whether it is stealing on that
// day.
#pragma once

#include "src/features/extractor.h"
#include "src/features/profile.h"

// A fall, seen from its onset. A drop is the fall in log use: 0.69 is a halving.
typedef struct {
    float age, history_before; // in days
    float drop[5];             // over 3, 10, 30, 91 and all days on each side
    float score[2];            // the 10-day and the whole drop, in standard errors
    float drop_now[2];         // from the 91 days before it to the latest 10 and 45 days
    float quantile_drop[5];    // of the lowest, p10, median, p90 and highest use
    float peak_before;         // how far the 30 days before it lay above all earlier ones
    float largest_recovery;    // the highest 14 days since, against the 91 days before
    float share_back;          // of the days since that reached the earlier median
    float roughness_ratio, roughness_after, share_at_cap;
    float drop_last_year; // on the same date a year earlier
    float season_follow;  // how much deeper it is when others use little, as with solar panels
    float week_kept, season_move;
} gs_fall_features;

typedef struct {
    gs_fall_features step, sharp; // the best-fitting lasting fall, and the sharpest
    float history_days, recent_level, overall_level, season_sensitivity;
    float month_level[12], latest_level[2], year_drop[3];
    float rise_score, rise_age, rise_size;
    float recent_roughness, overall_roughness, recent_skew, recent_spread, recent_floor,
        recent_cap_share;
    float recent_zeros, overall_zeros, zero_days, flat_days, recent_missing, silent_days;
} gs_change_features;

enum { GS_CHANGE_FEATURES = sizeof(gs_change_features) / sizeof(float) };

// A null name ends it.
extern const gs_feature gs_change_feature_table[];
gs_columns gs_change_columns(gs_pool *pool);

typedef struct gs_change_describer gs_change_describer;

// For series in steps of a day or more, or over too few days to be summed. `log_season` has a value
// for each step, and must outlive the describer.
gs_change_describer *gs_change_describer_create(gs_pool *pool, const gs_columns *period,
                                                const float *log_season);
// Reads `use` from step `first` up to `end`, and nothing else. Allocates nothing.
void gs_describe_changes(gs_change_describer *meter, const float *use, int64_t first, int64_t end,
                         gs_change_features *features);
