// From the times that a row states to the time and form of its reading.
#pragma once

#include "src/readings/reading.h"
#include "src/readings/zone.h"
#include "src/text/date.h"

typedef struct {
    const gs_zone *zone; // may be null. Moments with an offset must already be on its clock
    gs_stamps stamps;
    bool cumulative, inclusive_end_dates;
} gs_time_rules;

// These fill in what the form says of time, and return the reading's time.

int64_t gs_read_stamp(const gs_time_rules *rules, gs_moment stamp, gs_form *form);
// With `end_is_clock`, the end is only a time of day. -1 unless it lies after the start, and within
// 10 years of it.
int64_t gs_read_interval(const gs_time_rules *rules, gs_moment start, gs_moment end,
                         bool end_is_clock, gs_form *form);

// How many seconds the day that starts at this midnight has.
int64_t gs_length_of_day(const gs_zone *zone, int64_t midnight);
// What the zone's clocks show when so many seconds of that day have passed.
gs_moment gs_moment_into_day(const gs_zone *zone, int64_t midnight, int64_t seconds);
