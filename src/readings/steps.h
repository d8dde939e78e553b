// How long a step is, as the times of readings show it.
#pragma once

#include "src/base/columns.h"

enum { GS_MINUTE = 60, GS_HOUR = 3600, GS_WEEK = 7 * GS_DAY };

// The length of a step in seconds, or this for calendar months.
enum { GS_MONTHLY = -1 };

// Of a monthly bill.
enum { GS_SHORTEST_MONTH = 25 * GS_DAY, GS_LONGEST_MONTH = 36 * GS_DAY };

static inline int64_t gs_step_of(const gs_columns *calendar) {
    return calendar->kind == GS_STEP_MONTHS ? GS_MONTHLY : calendar->step_seconds;
}

// The first step that starts at this time or later.
static inline int64_t gs_step_from(const gs_columns *calendar, int64_t time) {
    return gs_step_at(calendar, time - 1) + 1;
}

// For calendars with dates.
static inline bool gs_same_steps(const gs_columns *a, const gs_columns *b) {
    return a->kind == b->kind && gs_step_of(a) == gs_step_of(b) && a->start == b->start &&
           a->steps == b->steps;
}

static inline bool gs_is_within_days(const gs_columns *calendar) {
    return calendar->kind == GS_STEP_SECONDS && calendar->step_seconds < GS_DAY;
}

static inline bool gs_is_about_a_month(int64_t seconds) {
    return seconds >= GS_SHORTEST_MONTH && seconds <= GS_LONGEST_MONTH;
}

// Sorts the times, drops repeats, and returns how many are left.
int64_t gs_distinct_times(int64_t *times, int64_t count);
// Sorts one meter's times, and replaces them by the gaps between those that differ. Returns their
// number.
int64_t gs_times_to_gaps(int64_t *times, int64_t count);
// The step that such gaps suggest; a day if there are none. Sorts them. `times` is the number of
// different times in the whole input.
int64_t gs_usual_step(int64_t *gaps, int64_t count, int64_t times);

// These take one meter's times, distinct and in order.

// The longest unit that divides both `step` and every step that the meter keeps for a while. It is
// `step` itself unless the meter is read more often, or at a step that does not fit it.
int64_t gs_finest_step(const int64_t *times, int64_t count, int64_t step);
// Fills `steps[i]` with the meter's own step between `times[i]` and `times[i + 1]`. It is `least`,
// unless the meter keeps a longer one, of up to a day. Returns whether it ever does.
bool gs_own_steps(const int64_t *times, int64_t count, int64_t least, int64_t *steps);

// A share of a step's readings from which their sum is scaled up; with fewer, it is missing.
#define GS_LEAST_COVER 0.9

// What a whole step used, given the sum over a part of it.
double gs_whole_step(double sum, int64_t observed, int64_t expected);
