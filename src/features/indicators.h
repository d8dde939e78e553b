// The three theft indicators of Hu et al.: a falling slope of use, rising line loss in the meter's
// area, and alarms. They are computed for one day or summarised over a period;
// docs/methods/indicators.md defines them.
#pragma once

#include "src/features/cleaner.h"
#include "src/features/profile.h"

// The days of a period that are not ignored. Where a step is a day or longer, each step is one
// "day".
typedef struct {
    gs_columns period;
    gs_used_steps used;
    int64_t count;
    int64_t *of_step; // [steps]: the day of each step, or -1 if that day is ignored
    int64_t *start;   // [count]: the time at which each day starts
} gs_days;

gs_days gs_days_plan(gs_pool *pool, const gs_columns *period, gs_used_steps used);
// -1 if the time lies outside the period or on an ignored day.
int64_t gs_day_at(const gs_days *days, int64_t time);
// Each day's kWh. Inner gaps are bridged by straight lines; the ends stay NaN.
void gs_daily_use(const gs_days *days, const float *readings, float *use);

// For each day, the mean loss rate of the `reach` days after it less that of the days before it.
void gs_loss_rises(const float *loss_rate, int64_t days, int64_t reach, float *rise);

typedef struct {
    float slope, line_loss, alarms; // on one day
    float slope_mean, line_loss_share, loss_rise, loss_rate, loss_rise_at_fall;
    float alarm_rate, alarms_at_fall;
} gs_indicators;

enum { GS_INDICATOR_COUNT = sizeof(gs_indicators) / sizeof(float), GS_DAY_INDICATORS = 3 };

// In the order of gs_indicators. A null name ends it.
extern const gs_feature gs_indicator_features[];

// What the tables of supply and alarms say about one meter.
typedef struct {
    float loss_rate;        // the mean of its area
    const float *loss_rise; // [days]; null if unknown
    const uint8_t *alarms;  // [days]: counts; null if there is no alarm log
} gs_grid_evidence;

typedef struct gs_indicator_work gs_indicator_work;

gs_indicator_work *gs_indicator_work_create(gs_pool *pool, const gs_days *days,
                                            const gs_clean_options *options);
// Loads a meter for the two functions below. The evidence's arrays must last until the next call.
void gs_indicators_begin(gs_indicator_work *work, const float *readings, gs_grid_evidence evidence);
// Returns the first three indicators on one day. The others are NaN.
gs_indicators gs_indicators_on(const gs_indicator_work *work, int64_t day);
// Returns all the indicators. The first three are those of the day on which their weighted sum is
// highest.
gs_indicators gs_indicators_summary(const gs_indicator_work *work);
