// What a table's columns mean: steps in time, or named features.
// Times are seconds since 1970 on the meters' wall clock, so a day is always 86,400 of them.
#pragma once

#include "base/state.h"

enum { GS_DAY = 86400, GS_MOST_STEPS = 1 << 20 };

typedef enum { GS_STEP_SECONDS, GS_STEP_MONTHS, GS_NAMED_COLUMNS } gs_calendar_kind;

typedef struct {
    gs_calendar_kind kind;
    int64_t steps;
    int64_t start;            // of step 0
    int64_t step_seconds;     // for GS_STEP_SECONDS
    const char *const *names; // for GS_NAMED_COLUMNS
} gs_calendar;

typedef struct {
    int year, month, day; // January is 1
} gs_date;

typedef struct {
    char text[32];
} gs_time_text;

int64_t gs_date_time(gs_date date);
gs_date gs_time_date(int64_t time);
// Monday is 0.
int gs_weekday(int64_t time);
// ISO 8601: 2014-01-31, or 2014-01-31T08:30:00.
gs_time_text gs_format_time(int64_t time, bool with_clock);

// When a step begins, and the step that holds a time. Both extend past the calendar's ends.
int64_t gs_step_time(const gs_calendar *calendar, int64_t step);
int64_t gs_step_at(const gs_calendar *calendar, int64_t time);
// The feature's name, or the step's date.
const char *gs_column_name(gs_pool *pool, const gs_calendar *calendar, int64_t step);
// Such as "26 days from 2014-01-01" or "3 features".
const char *gs_calendar_describe(gs_pool *pool, const gs_calendar *calendar);

void gs_calendar_save(const gs_calendar *calendar, gs_state *group);
gs_status gs_calendar_load(gs_pool *pool, const gs_state *group, gs_calendar *calendar,
                           gs_error *error);
