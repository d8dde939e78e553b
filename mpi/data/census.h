// What every command reports about its input.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/columns.h"
#include "src/base/meter.h"

typedef struct {
    int64_t meters, thieves, unlabelled;
    int64_t missing;   // readings
    uint64_t checksum; // of IDs, calendar, readings and labels, in any order
} gs_census;

// Not collective. Adds meters to a census that started zeroed. `calendar` is that of the input.
void gs_census_add(gs_census *census, const gs_columns *calendar, const gs_meter *meters,
                   int64_t count);
// Collective. Sums the ranks' counts and completes the checksum.
void gs_census_finish(gs_comm *comm, gs_census *census, const gs_columns *calendar);
