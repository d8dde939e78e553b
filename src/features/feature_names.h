// The features' names, units and meanings. Saved models refer to features by name, so a feature may
// be added, but never renamed or redefined.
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
    // In a family, {} stands for the member: its part of `members`, or else its number.
    const char *meaning;
    const char *members; // parted by |; may be null
} gs_feature;

// Starts the entry of a member of a struct that holds only floats.
#define GS_FEATURE_AT(type, member)                                                                \
    .first = offsetof(type, member) / sizeof(float),                                               \
    .count = sizeof((type *)0)->member / (sizeof(float))

// The name of one member of a family, which counts from 0.
const char *gs_feature_column(gs_pool *pool, const gs_feature *feature, int member);
// Looks up a column of `profile`, of the changes or of the indicators, and returns null if there is
// none. `member` gets the column's number within its family, from 1.
const gs_feature *gs_profile_feature(const char *column, int *member);
// A column's meaning and name, such as "median use (median)".
const char *gs_feature_title(gs_pool *pool, const char *column);
