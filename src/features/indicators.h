// The indicators of a falling slope, of rising line loss and of alarms, on a day or over a period.
#pragma once

#include "src/features/cleaner.h"
#include "src/features/profile.h"

// The days that count. Where a step is a day or longer, each step is one "day".
typedef struct {
    gs_columns period;
    gs_used_steps used;
    int64_t count;
    int64_t *of_step; // -1 on a day that is ignored
    int64_t *start;   // the time of each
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

// What the side tables say about one meter.
typedef struct {
    float loss_rate;        // its area's mean
    const float *loss_rise; // of each day; null if unknown
    const uint8_t *alarms;  // of each day; null if there is no log
} gs_grid_evidence;

typedef struct gs_indicator_work gs_indicator_work;

gs_indicator_work *gs_indicator_work_create(gs_pool *pool, const gs_days *days,
                                            const gs_clean_options *options);
// Takes up a meter. The evidence must last until the next one.
void gs_indicators_begin(gs_indicator_work *work, const float *readings, gs_grid_evidence evidence);
// The first three indicators; the others are NaN.
gs_indicators gs_indicators_on(const gs_indicator_work *work, int64_t day);
// All of them. The first three are those of the day on which together they are highest.
gs_indicators gs_indicators_summary(const gs_indicator_work *work);
