// Brings each meter's readings to one rank: those of long files, and of wide files that cover
// different periods.
#pragma once

#include "mpi/input/reading_batch.h"
#include "src/readings/buckets.h"

typedef struct {
    gs_reading_buckets *buckets; // with the meters whose keys this rank owns
    const gs_forms *forms;       // of their readings; the same on every rank
    gs_batch *batch;             // knows the times in this rank's share of the files
    int64_t readings;            // in the buckets
    int64_t dropped;             // from this rank's share, for their times
    int64_t runs; // of readings of one meter, in this rank's share; only counted while skimming
} gs_gathering;

// Collective. Keeps the readings in a span of time, but the meters and the times of all.
gs_status gs_gather_readings(gs_job *job, gs_pool *pool, gs_meter_files *input, gs_time_span kept,
                             gs_gathering *gathering);
