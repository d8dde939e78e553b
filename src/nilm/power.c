#include "src/nilm/power.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"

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

static int by_channel(const gs_power *a, const gs_power *b) {
    const int order = gs_by_time(a, b);
    return order ? order : GS_ORDER(gs_channel_of(a), gs_channel_of(b));
}

static int by_value(const void *left, const void *right) {
    const gs_power *a = left, *b = right;
    const int order = by_channel(a, b);
    return order ? order : GS_ORDER(a->value, b->value);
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
    double sum = from->value;
    for (; taken < count && !by_channel(from, &from[taken]); taken++)
        if (from[taken - 1].value == GS_OUTAGE)
            sum = from[taken].value;
        else if (from[taken].value != from[taken - 1].value)
            sum += from[taken].value, values++;
    *merged = *from;
    merged->value = gs_stored_watts(sum / (double)values);
    if (from->signal == GS_MAINS) {
        quirks->repeated += taken - 1;
        quirks->conflicting += values - 1;
    }
    return taken;
}

// Returns how many readings are left.
static int64_t drop_spikes(gs_power *day, int64_t count, double most_watts, gs_quirks *quirks) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        quirks->readings += day[i].signal == GS_MAINS;
        quirks->outages += day[i].signal == GS_MAINS && day[i].value == GS_OUTAGE;
        if (day[i].value > most_watts)
            quirks->spikes++;
        else
            day[kept++] = day[i];
    }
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
            reading->value = GS_OUTAGE;
        int64_t *last = &last_time[gs_channel_of(reading)];
        gs_intervals_add(&intervals[gs_min(reading->signal, GS_APPLIANCE)], reading->time - *last);
        *last = reading->time;
    }
    return kept_count;
}

int64_t gs_count_first_day(const gs_power *readings, int64_t count) {
    int64_t end = 1;
    while (end < count && !gs_by_house(readings, &readings[end]) &&
           readings->time / GS_DAY == readings[end].time / GS_DAY)
        end++;
    return end;
}

int64_t gs_tidy_power(gs_power *readings, int64_t count, double most_watts, gs_quirks *quirks,
                      gs_intervals intervals[GS_SIGNAL_KINDS]) {
    int64_t kept = 0;
    for (int64_t first = 0, end; first < count; first = end) {
        end = first + gs_count_first_day(readings + first, count - first);
        const int64_t usable = drop_spikes(readings + first, end - first, most_watts, quirks);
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
