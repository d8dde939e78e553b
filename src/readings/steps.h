// From the times of readings to a calendar of even steps.
#pragma once

#include "src/base/columns.h"
#include "src/base/random.h"

// One reading as it was written.
typedef struct {
    double value;
    uint32_t time;  // on the wall clock
    int16_t offset; // from UTC, in minutes
    uint16_t count; // of the finer readings that it sums, plus one; 0 if unknown
} gs_reading;

// The length of a step in seconds, or this for calendar months.
enum { GS_MONTHLY = -1 };

static inline int64_t gs_step_of(const gs_columns *calendar) {
    return calendar->kind == GS_STEP_MONTHS ? GS_MONTHLY : calendar->step_seconds;
}

static inline bool gs_is_about_a_month(int64_t seconds) {
    return seconds >= 25 * GS_DAY && seconds <= 36 * GS_DAY;
}

// Sorts the times, drops repeats, and returns how many are left.
int64_t gs_distinct_times(uint32_t *times, int64_t count);
// Sorts one meter's times, and replaces them by the gaps between those that differ. Returns their
// number.
int64_t gs_times_to_gaps(uint32_t *times, int64_t count);
// The step that such gaps suggest; a day if there are none. Sorts them. `times` is the number of
// different times in the whole input.
int64_t gs_usual_step(uint32_t *gaps, int64_t count, int64_t times);

// Makes the times of all readings distinct, and returns the one that stretches the calendar beyond
// belief, as a mistyped year does; else -1.
int64_t gs_stray_time(uint32_t *times, int64_t *count);
#define GS_STRAY_COMPLAINT "lies more than 5 years from the other dates; correct it or remove it"

// The steps that cover some sorted times. Those of a day or more start at midnight. Shorter ones
// start at the first time if all others are in phase with it, and else on the clock's round times.
gs_columns gs_grid_over(const uint32_t *times, int64_t count, int64_t step);
bool gs_grid_within_days(const gs_columns *grid);
// Each reading's step: the one that holds it or, within days, the one that starts nearest to it.
void gs_grid_place(const gs_columns *grid, const gs_reading *readings, int64_t count,
                   int32_t *steps);

// The same for one time on a grid of GS_STEP_SECONDS. Multiplying is quicker than dividing.
typedef struct {
    int64_t origin;
    uint64_t steps_a_second; // in units of 2^-64, rounded up
} gs_step_finder;

gs_step_finder gs_step_finder_of(const gs_columns *grid);

static inline int64_t gs_find_step(gs_step_finder finder, uint32_t time) {
    return gs_below(finder.steps_a_second, time - finder.origin);
}

// A share of a step's readings from which their sum is scaled up; with fewer, it is missing.
#define GS_LEAST_COVER 0.9

// What a whole step used, given the sum over a part of it.
double gs_whole_step(double sum, int64_t observed, int64_t expected);
