// A meter's use as people look at it: day by day, where its readings are finer and span some days.
#pragma once

#include "src/base/columns.h"

// Over fewer days, a change in use is only the time of day.
enum { GS_FEWEST_DAYS = 4 };

// Whole days from midnight, or else the readings' own calendar.
gs_columns gs_history_calendar(const gs_columns *readings);
// Fills `use[history->steps]`, for a history that lies within the readings. A day that lacks over a
// tenth of its readings is missing.
void gs_history_of(const gs_columns *readings, const float *row, const gs_columns *history,
                   float *use);

// As in "3 kWh a day": "a day", "a month", "in 30 min".
const char *gs_per_step(gs_pool *pool, const gs_columns *calendar);

enum { GS_MOST_WEEKS = 26 };

// Pearson's correlation between the seven days of one week and those of another.
typedef struct {
    int64_t first_day; // a Monday, as a step of the history
    int weeks;         // 0 unless the history is daily and holds two whole weeks
    float value[GS_MOST_WEEKS][GS_MOST_WEEKS]; // NaN for a week that is flat or mostly missing
} gs_week_matrix;

// Of the weeks around the step `centre`.
gs_week_matrix gs_correlate_weeks(const gs_columns *history, const float *use, int64_t centre);
