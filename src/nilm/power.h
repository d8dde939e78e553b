// Single readings of power, and how they are put in order.
#pragma once

#include "src/nilm/appliances.h"

typedef enum { GS_MAINS, GS_APPLIANCE, GS_SIGNALS } gs_signal;

enum { GS_LONGEST_INTERVAL = 3600 };

typedef struct {
    uint32_t source, home; // the house: one of the user's paths, and a home within it
    uint32_t time;
    float watts;         // GS_OUTAGE where the meter was not reading
    uint8_t signal;      // a gs_signal
    uint8_t part, parts; // the signal is the sum of this many channels
} gs_power;

#define GS_OUTAGE (-1.0f)

// What was wrong with the readings. All members are int64_t.
typedef struct {
    int64_t readings;
    int64_t unsorted, repeated, conflicting; // the last are repeats with another value
    int64_t clock_changes, outages, spikes;
    int64_t stuck; // cells of the grid, where the others count readings
} gs_quirks;

// How often a channel's readings lay so many seconds apart.
typedef struct {
    int64_t count[GS_LONGEST_INTERVAL + 1];
} gs_intervals;

// For qsort: by house, and by house and time.
int gs_by_house(const void *left, const void *right);
int gs_by_time(const void *left, const void *right);
// By house, time, channel and value.
void gs_sort_power(gs_power *readings, int64_t count);

// Takes whole days of houses. Sorts them, averages readings of one time, and makes an outage of an
// hour that a clock went through twice. Returns how many are left, and adds to the last two.
int64_t gs_tidy_power(gs_power *readings, int64_t count, gs_quirks *quirks,
                      gs_intervals intervals[GS_SIGNALS]);

void gs_intervals_add(gs_intervals *intervals, int64_t seconds);
// 0 if there are none.
int64_t gs_median_interval(const gs_intervals *intervals);
