// The calendar of even steps that covers all readings.
#pragma once

#include "src/base/random.h"
#include "src/readings/period.h"
#include "src/readings/reading.h"
#include "src/readings/steps.h"

enum { GS_LONGEST_READING = 10 * 366 * GS_DAY, GS_DAYS_OF_TIMES = UINT32_MAX / GS_DAY + 1 };

// A reading's time, with what its form says of its interval, in one number that sorts by time.
int64_t gs_time_mark(uint32_t time, const gs_form *form);

static inline int64_t gs_marked_time(int64_t mark) {
    return (int64_t)((uint64_t)mark >> 32 ^ 1u << 31);
}

static inline uint32_t gs_marked_seconds(int64_t mark) {
    return (uint32_t)mark >> 3;
}

typedef struct {
    int64_t from, until;
} gs_time_span;

#define GS_ALL_TIME ((gs_time_span){INT64_MIN, INT64_MAX})

// The period of --from and --to, and the 75 days on either side that hold its neighbouring
// registers and monthly bills. Readings further away are not looked at.
gs_time_span gs_span_near(const gs_period *asked);

static inline bool gs_reading_is_in(gs_time_span span, uint32_t time, const gs_form *form) {
    return (int64_t)time + form->seconds >= span.from && time < span.until;
}

typedef struct {
    gs_columns calendar;
    gs_period asked;
    gs_time_span near;                    // as above; or all time, if gs_readings_reach_far
    int64_t first_time, last_time;        // of the readings that count
    bool has_strays;                      // there are readings beyond those
    int64_t earliest_stray, latest_stray; // the outermost ones that no option left out, or -1
    bool in_phase;                        // every time is the start of a step
    bool mostly_bills;                    // so a meter's only reading is one too
    bool has_ends;                        // of registers or bills; see src/base/register_ends.h
    bool is_joined;                       // with data sets, which hold what came before and after
    bool has_joined_step;                 // their step, so a join sums none of these
} gs_timeline;

typedef struct {
    int64_t *marks; // of all readings; they are sorted here
    int64_t mark_count;
    int64_t *gaps; // between the readings of some meters, or their lengths; sorted here too
    int64_t gap_count;
    const gs_forms *forms;
    bool cumulative, drops_lone_dates;
    gs_period asked;
    const gs_columns *joined; // of the data sets that these readings are joined with, or null
    // `meters` is 0 where the readings cannot be counted yet. Counting takes a pass over them all,
    // so it is done only on demand. The result has an entry for each of GS_DAYS_OF_TIMES.
    int64_t meters, readings;
    const int64_t *(*count_by_day)(gs_pool *pool, void *counted);
    void *counted;
} gs_times_seen;

// Whether a reading's interval may depend on another that is months away, as a bill's does.
bool gs_readings_reach_far(gs_times_seen *seen);

// Refuses a calendar that is too long, and asks for --stamps where the times suggest that they are
// ends. It also refuses years of silence, and then sets `stray` to the result of gs_drop_strays,
// which is otherwise -1.
gs_status gs_timeline_find(gs_times_seen *seen, gs_timeline *timeline, int64_t *stray,
                           gs_error *error);

// Rounds a time to a multiple of `unit` seconds from `origin`. Within days that is the nearest one.
// In days, a start goes to the beginning of its day or week, an end to the nearest midnight, and a
// register to the end of the day that it closes.
int64_t gs_round_time(int64_t time, const gs_form *form, bool cumulative, int64_t origin,
                      int64_t unit);

// Finds the step of a reading that has one to itself, on a calendar of GS_STEP_SECONDS. Multiplying
// is quicker than dividing.
typedef struct {
    int64_t origin;
    uint64_t steps_a_second; // in units of 2^-64, rounded up
} gs_step_finder;

gs_step_finder gs_step_finder_of(const gs_columns *calendar, const gs_form *form);

static inline int64_t gs_find_step(gs_step_finder finder, uint32_t time) {
    return gs_below(finder.steps_a_second, time - finder.origin);
}
