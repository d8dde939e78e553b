// The `profile` extractor: named features of a meter's level, spread, gaps, cycles and trends. They
// are shares, rates and amounts per step, so they are comparable between periods of different
// lengths and dates.
#pragma once

#include "src/features/extractor.h"

// What the data must hold for a feature to mean anything.
typedef enum {
    GS_ANY_PERIOD,
    GS_HOURS,     // steps shorter than a day
    GS_DAYS,      // more than two days
    GS_WEEKS,     // two weeks or more, in steps of a day or less
    GS_ONE_DAY,   // hours, for two days at most
    GS_FEW_WEEKS, // daily readings, for nine weeks at most
    GS_YEARS,     // 14 months or more
    GS_SUPPLY,    // the table of the areas' supply
    GS_ALARM_LOG,
} gs_feature_need;

typedef struct {
    const char *name; // a family of several features has the columns name_1, name_2 and so on
    int first, count; // among the extractor's columns
    gs_feature_need need;
    const char *unit; // "kWh" per step, "share", "ratio", "hour", "days", or "" for a plain number
    const char *meaning;
} gs_feature;

// A null name ends it.
extern const gs_feature gs_profile_features[];

// The name of one member of a family, which counts from 0.
const char *gs_feature_column(gs_pool *pool, const gs_feature *feature, int member);
// Looks up a column of `profile`, of the changes or of the indicators, and returns null if there is
// none. `member` gets the column's number within its family, from 1.
const gs_feature *gs_profile_feature(const char *column, int *member);

// `learned_steps` is the length of the period that the model was trained on. It decides whether the
// trend features average the readings by week, by day or not at all, so that scoring does as
// training did.
gs_extractor gs_profile_extractor(gs_pool *pool, const gs_columns *period, int64_t learned_steps);
