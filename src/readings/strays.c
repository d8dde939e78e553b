#include "src/readings/strays.h"

#include "src/base/numeric.h"
#include "src/base/order.h"

#include <stdlib.h>

enum { LONGEST_SILENCE = 5 * 365 * GS_DAY };

// The marks as they are met on the way in from one end of the period.
typedef struct {
    gs_pool *pool;
    const gs_times_seen *seen;
    bool from_last;
    const int64_t *silences; // before each mark, in the order of time
    int64_t meters_gap;      // the usual one between a meter's readings
    const int64_t *by_day;   // the readings of each day; null until they are needed
} walk;

// The time before each mark that no reading covers.
static int64_t *find_silences(gs_pool *pool, const gs_times_seen *seen) {
    int64_t *silences = GS_NEW(pool, int64_t, seen->mark_count);
    for (int64_t i = 1, reach = 0; i < seen->mark_count; i++) {
        const int64_t before = seen->marks[i - 1];
        reach = gs_max(reach, gs_marked_time(before) + gs_marked_seconds(before));
        silences[i] = gs_marked_time(seen->marks[i]) - reach;
    }
    return silences;
}

static int64_t time_at(const walk *self, int64_t depth) {
    const gs_times_seen *seen = self->seen;
    return gs_marked_time(seen->marks[self->from_last ? seen->mark_count - 1 - depth : depth]);
}

// The silence between the `outer` outermost marks and the rest.
static int64_t silence_at(const walk *self, int64_t outer) {
    return self->silences[self->from_last ? self->seen->mark_count - outer : outer];
}

static int64_t median(int64_t *numbers, int64_t count) {
    if (!count)
        return 0;
    qsort(numbers, (size_t)count, sizeof *numbers, gs_rising_i64);
    return numbers[count / 2];
}

// Bills lie months apart, also where daily readings follow them, so a silence is measured against
// the gaps next to it as well as against those of the meters.
static int64_t usual_gap(const walk *self, int64_t outer) {
    int64_t gaps[8], count = 0;
    for (; count < GS_COUNT(gaps) && outer + count + 1 < self->seen->mark_count; count++)
        gaps[count] = silence_at(self, outer + count + 1);
    return gs_max(self->meters_gap, median(gaps, count));
}

// A few days, with over a month of silence for each, are strays however many meters have them. A
// wide file's mistyped column is such a day.
static bool are_lone_days(const walk *self, int64_t outer, int64_t days) {
    enum { MOST_DAYS = 3, LEAST_TIMES_FOR_EACH = 8 };
    const int64_t silence = silence_at(self, outer);
    return days <= MOST_DAYS && self->seen->mark_count > LEAST_TIMES_FOR_EACH * outer &&
           silence > days * GS_LONGEST_MONTH && silence > 10 * usual_gap(self, outer);
}

// A shorter silence will do if only a handful of readings lie beyond it.
static bool are_lone_readings(walk *self, int64_t outer) {
    enum { LEAST_METERS_FOR_EACH = 20 };
    const gs_times_seen *seen = self->seen;
    if (outer * LEAST_METERS_FOR_EACH > seen->meters ||
        silence_at(self, outer) <= 3 * usual_gap(self, outer))
        return false;
    if (!self->by_day)
        self->by_day = seen->count_by_day(self->pool, seen->counted);
    const int64_t a = time_at(self, 0) / GS_DAY, b = time_at(self, outer - 1) / GS_DAY;
    int64_t readings = 0;
    for (int64_t day = gs_min(a, b); day <= gs_max(a, b); day++)
        readings += self->by_day[day];
    return readings * LEAST_METERS_FOR_EACH <= seen->meters;
}

// A new export may well correct a few old readings.
static bool is_in_joined_period(const gs_times_seen *seen, int64_t time) {
    return seen->joined && time >= seen->joined->start &&
           time <= gs_step_time(seen->joined, seen->joined->steps);
}

static int64_t count_stray_marks(walk *self, bool from_last) {
    self->from_last = from_last;
    int64_t strays = 0;
    for (int64_t outer = 1, days = 1; 2 * outer < self->seen->mark_count; outer++) {
        if (silence_at(self, outer) > GS_WEEK &&
            !is_in_joined_period(self->seen, time_at(self, outer - 1)) &&
            (are_lone_days(self, outer, days) || are_lone_readings(self, outer)))
            strays = outer;
        days += time_at(self, outer) / GS_DAY != time_at(self, outer - 1) / GS_DAY;
    }
    return strays;
}

// An end of the period that an option sets is the user's choice, and stays.
static void drop_lone_dates(gs_times_seen *seen, gs_timeline *timeline) {
    GS_SCRATCH(scratch);
    walk self = {.pool = scratch,
                 .seen = seen,
                 .silences = find_silences(scratch, seen),
                 .meters_gap = median(seen->gaps, seen->gap_count)};
    const int64_t early = seen->asked.has_from ? 0 : count_stray_marks(&self, false);
    const int64_t late = seen->asked.has_until ? 0 : count_stray_marks(&self, true);
    timeline->earliest_stray = early ? gs_marked_time(seen->marks[0]) : -1;
    timeline->latest_stray = late ? gs_marked_time(seen->marks[seen->mark_count - 1]) : -1;
    seen->marks += early;
    seen->mark_count -= early + late;
}

// Years without any reading cut the times into parts. Those outside the period are dropped.
static int64_t drop_distant_parts(gs_times_seen *seen) {
    GS_SCRATCH(scratch);
    const int64_t *silences = find_silences(scratch, seen);
    for (int64_t i = 1; i < seen->mark_count; i++) {
        const int64_t after = gs_marked_time(seen->marks[i]);
        if (silences[i] <= LONGEST_SILENCE)
            continue;
        if (after >= seen->asked.until) {
            seen->mark_count = i;
        } else if (after - silences[i] < seen->asked.from) {
            seen->marks += i;
            silences += i;
            seen->mark_count -= i;
            i = 0;
        } else {
            return 2 * i < seen->mark_count ? gs_marked_time(seen->marks[i - 1]) : after;
        }
    }
    return -1;
}

int64_t gs_drop_strays(gs_times_seen *seen, gs_timeline *timeline) {
    const int64_t all = seen->mark_count;
    timeline->earliest_stray = timeline->latest_stray = -1;
    if (seen->drops_lone_dates)
        drop_lone_dates(seen, timeline);
    const int64_t doubtful = drop_distant_parts(seen);
    timeline->has_strays = seen->mark_count < all;
    return doubtful;
}
