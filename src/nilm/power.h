// Single readings of power, and how they are put in order.
#pragma once

#include "src/nilm/appliances.h"
#include "src/schema/names.h"

#include <float.h>

// The signals of a house. Appliance number `a` is GS_APPLIANCE + a.
enum { GS_MAINS, GS_APPLIANCE, GS_SIGNAL_KINDS, GS_MOST_SIGNALS = 1 + GS_MOST_APPLIANCES };

// In seconds. From the second on, a kettle's or a microwave's run is shorter than a step.
enum { GS_LONGEST_INTERVAL = 3600, GS_COARSE_STEP = 300 };

typedef enum {
    GS_POWER,      // in watts
    GS_ENERGY,     // in watt-hours, over an interval
    GS_REGISTER,   // in watt-hours, since the meter was new
    GS_MEAN_POWER, // in watts, from one of those two; see src/nilm/metering.h
} gs_quantity;

typedef struct {
    uint32_t source, home; // the house: one of the user's paths, and a home within it
    uint32_t time;
    uint8_t signal;
    uint8_t part, parts;  // the signal is the sum of this many channels
    uint8_t quantity : 4; // a gs_quantity
    uint8_t stamps : 4;   // a gs_stamps
    double value;         // GS_OUTAGE where the meter was not reading
} gs_power;

#define GS_OUTAGE (-1.0)

// Power keeps a float's digits, so that it is the same in whatever unit it was written.
static inline double gs_stored_watts(double watts) {
    return (float)(watts < FLT_MAX ? watts : FLT_MAX);
}

static inline int gs_channel_of(const gs_power *reading) {
    return reading->signal * GS_MOST_PARTS + reading->part;
}

// What was wrong with the readings. All members are int64_t.
typedef struct {
    int64_t readings;
    int64_t unsorted, repeated, conflicting; // the last are repeats with another value
    int64_t clock_changes, outages, spikes;
    int64_t stuck; // cells of the grid, where the others count readings
} gs_quirks;

enum { GS_QUIRKS = sizeof(gs_quirks) / sizeof(int64_t) };

// How often a channel's readings lay so many seconds apart.
typedef struct {
    int64_t count[GS_LONGEST_INTERVAL + 1];
} gs_intervals;

typedef struct {
    gs_power *items;
    int64_t count, capacity;
} gs_power_list;

// For qsort: by house, and by house and time.
int gs_by_house(const void *left, const void *right);
int gs_by_time(const void *left, const void *right);
// By house, time, channel and value.
void gs_sort_power(gs_power *readings, int64_t count);

// How many sorted readings have the house and the day of the first.
int64_t gs_count_first_day(const gs_power *readings, int64_t count);

// Takes whole days of houses, sorted and in watts. Drops spikes above `most_watts`, averages
// readings of one time, and makes an outage of an hour that a clock went through twice. Returns how
// many are left, and adds to the last two.
int64_t gs_tidy_power(gs_power *readings, int64_t count, double most_watts, gs_quirks *quirks,
                      gs_intervals intervals[GS_SIGNAL_KINDS]);

void gs_intervals_add(gs_intervals *intervals, int64_t seconds);
// 0 if there are none.
int64_t gs_median_interval(const gs_intervals *intervals);
