#include "src/nilm/power.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/pool.h"

#include <stdlib.h>

enum { HOUR = 3600, HOURS = 24, SUNDAY = 6, LAST_CHANGING_HOUR = 3 };

int gs_by_house(const void *left, const void *right) {
    const gs_power *a = left, *b = right;
    return a->source != b->source ? GS_ORDER(a->source, b->source) : GS_ORDER(a->home, b->home);
}

int gs_by_time(const void *left, const void *right) {
    const gs_power *a = left, *b = right;
    const int order = gs_by_house(a, b);
    return order ? order : GS_ORDER(a->time, b->time);
}

static int channel_of(const gs_power *reading) {
    return reading->signal * GS_MOST_PARTS + reading->part;
}

static int by_channel(const gs_power *a, const gs_power *b) {
    const int order = gs_by_time(a, b);
    return order ? order : GS_ORDER(channel_of(a), channel_of(b));
}

static int by_value(const void *left, const void *right) {
    const gs_power *a = left, *b = right;
    const int order = by_channel(a, b);
    return order ? order : GS_ORDER(a->watts, b->watts);
}

void gs_sort_power(gs_power *readings, int64_t count) {
    int64_t sorted = 1;
    while (sorted < count && by_value(&readings[sorted - 1], &readings[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(readings, (size_t)count, sizeof *readings, by_value);
}

// Clocks go back early on a Sunday. In times without an offset, that hour then holds the readings
// of two, which no order of the rows can be trusted to tell apart. -1 on any other day.
static int64_t doubled_hour(const gs_power *day, int64_t count) {
    if (gs_weekday(day->time) != SUNDAY)
        return -1;
    int64_t different[HOURS] = {0}, fullest = 0, others = 0;
    for (int64_t i = 0; i < count; i++)
        different[day[i].time % GS_DAY / HOUR] +=
            day[i].signal == GS_MAINS && (!i || by_value(&day[i - 1], &day[i]));
    for (int hour = 1; hour <= LAST_CHANGING_HOUR; hour++)
        fullest = different[hour] > different[fullest] ? hour : fullest;
    for (int hour = 0; hour < HOURS; hour++)
        others = gs_max(others, hour == fullest ? 0 : different[hour]);
    return others && 4 * different[fullest] > 5 * others ? fullest : -1;
}

// The mean of the different values at the first reading's time. Returns how many readings it took.
static int64_t merge_repeats(const gs_power *from, int64_t count, gs_power *merged,
                             gs_quirks *quirks) {
    int64_t taken = 1, values = 1;
    double sum = from->watts;
    for (; taken < count && !by_channel(from, &from[taken]); taken++)
        if (from[taken - 1].watts == GS_OUTAGE)
            sum = from[taken].watts;
        else if (from[taken].watts != from[taken - 1].watts)
            sum += from[taken].watts, values++;
    *merged = *from;
    merged->watts = (float)(sum / (double)values);
    if (from->signal == GS_MAINS) {
        quirks->repeated += taken - 1;
        quirks->conflicting += values - 1;
    }
    return taken;
}

// The usual seconds between a day's readings of energy; 0 if they do not show it.
static int64_t energy_interval(const gs_power *day, int64_t count) {
    gs_intervals *intervals = NULL;
    GS_SCRATCH(scratch);
    for (int64_t i = 0, last = 0; i < count; i++)
        if (day[i].is_energy) {
            intervals = intervals ? intervals : GS_NEW(scratch, gs_intervals, 1);
            gs_intervals_add(intervals, day[i].time - last);
            last = day[i].time;
        }
    return intervals ? gs_median_interval(intervals) : 0;
}

// Leaves the readings that are usable, in watts, and returns their number.
static int64_t screen_day(gs_power *day, int64_t count, double most_watts, gs_quirks *quirks) {
    const int64_t interval = energy_interval(day, count);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        gs_power reading = day[i];
        quirks->readings += reading.signal == GS_MAINS;
        quirks->outages += reading.watts == GS_OUTAGE;
        if (reading.is_energy && !interval)
            continue;
        if (reading.is_energy && reading.watts > 0)
            reading.watts *= (float)HOUR / (float)interval;
        if (reading.watts > most_watts)
            quirks->spikes++;
        else
            day[kept++] = reading;
    }
    gs_sort_power(day, kept);
    return kept;
}

// `kept` may lie at `day` or before it.
static int64_t tidy_day(const gs_power *day, int64_t count, gs_power *kept, gs_quirks *quirks,
                        gs_intervals *intervals) {
    const int64_t doubled = doubled_hour(day, count);
    int64_t last_time[GS_MOST_SIGNALS * GS_MOST_PARTS] = {0}, kept_count = 0;
    quirks->clock_changes += doubled >= 0;
    for (int64_t i = 0; i < count; kept_count++) {
        gs_power *reading = &kept[kept_count];
        i += merge_repeats(day + i, count - i, reading, quirks);
        if (reading->time % GS_DAY / HOUR == doubled)
            reading->watts = GS_OUTAGE;
        int64_t *last = &last_time[channel_of(reading)];
        gs_intervals_add(&intervals[gs_min(reading->signal, GS_APPLIANCE)], reading->time - *last);
        *last = reading->time;
    }
    return kept_count;
}

int64_t gs_tidy_power(gs_power *readings, int64_t count, double most_watts, gs_quirks *quirks,
                      gs_intervals intervals[GS_SIGNAL_KINDS]) {
    gs_sort_power(readings, count);
    int64_t kept = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !gs_by_house(&readings[first], &readings[end]) &&
               readings[first].time / GS_DAY == readings[end].time / GS_DAY)
            end++;
        const int64_t usable = screen_day(readings + first, end - first, most_watts, quirks);
        kept += tidy_day(readings + first, usable, readings + kept, quirks, intervals);
    }
    return kept;
}

void gs_intervals_add(gs_intervals *intervals, int64_t seconds) {
    if (seconds >= 1 && seconds <= GS_LONGEST_INTERVAL)
        intervals->count[seconds]++;
}

int64_t gs_median_interval(const gs_intervals *intervals) {
    int64_t total = 0, seconds = 0;
    for (int i = 0; i <= GS_LONGEST_INTERVAL; i++)
        total += intervals->count[i];
    for (int64_t passed = 0; 2 * passed < total;)
        passed += intervals->count[++seconds];
    return seconds;
}
