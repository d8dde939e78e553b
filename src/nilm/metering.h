// Turns what smart meters export into readings of power: registers, the energy of an interval, and
// times that mark an interval's end. Each of these needs the neighbouring readings.
#pragma once

#include "src/nilm/power.h"

// Whether a reading must go through gs_metering_to_power.
static inline bool gs_needs_neighbours(const gs_power *reading) {
    return reading->quantity == GS_ENERGY || reading->quantity == GS_REGISTER ||
           reading->stamps == GS_END_STAMPS;
}

// Signs that one of the user's paths was misread. All members are int64_t, and count the mains.
typedef struct {
    int64_t registers, registers_like_use; // in houses
    int64_t ends_in_doubt; // houses whose times look like ends, though nothing says what they are
    int64_t rising, not_rising; // days
} gs_metering_doubts;

enum { GS_METERING_DOUBTS = sizeof(gs_metering_doubts) / sizeof(int64_t) };

// Takes all such readings of some houses, and leaves watts from the start of each interval. Returns
// how many are left. Adds to `quirks`, and to the `doubts` of each reading's source.
int64_t gs_metering_to_power(gs_power *readings, int64_t count, gs_quirks *quirks,
                             gs_metering_doubts *doubts);

// Takes whole days of houses, in order, and counts those on which the mains only rise. That shows
// registers that were taken for something else.
void gs_count_rising_days(const gs_power *readings, int64_t count, gs_metering_doubts *doubts);
