// Dates and times. A time is seconds since 1970 on the meters' wall clock, so a day always has
// 86,400 of them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GS_DAY = 86400 };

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
