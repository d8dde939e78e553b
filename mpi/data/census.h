// What every command reports about its input.
#pragma once

#include "base/calendar.h"
#include "base/meter.h"
#include "comm/comm.h"

typedef struct {
    int64_t meters, thieves, unlabelled;
    int64_t missing;   // readings
    uint64_t checksum; // of IDs, calendar, readings and labels, in any order
} gs_census;

// Not collective. Adds meters to a census that started zeroed. `calendar` is that of the input.
void gs_census_add(gs_census *census, const gs_calendar *calendar, const gs_meter *meters,
                   int64_t count);
// Collective. Sums the ranks' counts and completes the checksum.
void gs_census_finish(gs_comm *comm, gs_census *census, const gs_calendar *calendar);
