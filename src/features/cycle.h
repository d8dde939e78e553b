// Means by the slot of a cycle: by weekday, or by hour of the day.
#pragma once

#include "src/base/columns.h"

enum { GS_WEEKDAYS = 7, GS_DAY_HOURS = 24 };

typedef struct {
    int slots;
    int64_t run;      // the steps in a slot; 0 if that is no whole number
    uint8_t *slot;    // of each step
    int32_t *run_end; // of each step: the next that lies in another slot
} gs_cycle;

// The week's slots count from Monday, and the day's from midnight.
gs_cycle gs_week_cycle(gs_pool *pool, const gs_columns *period);
gs_cycle gs_day_cycle(gs_pool *pool, const gs_columns *period);

// Sets `means` to each slot's mean over the steps from `first` up to `end`, divided by `unit`. The
// series and `before` are those of gs_unpack_series. Each slot's readings are added in order of
// time.
void gs_cycle_means(const gs_cycle *cycle, const float *series, const int32_t *before,
                    int64_t first, int64_t end, float unit, float *means);
