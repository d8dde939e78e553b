// Brings each meter's readings to one rank: those of long files, and of wide files that cover
// different periods. Both functions are collective.
#pragma once

#include "mpi/input/reading_batch.h"
#include "src/readings/buckets.h"

typedef struct {
    gs_reading_buckets *shelf; // with the meters whose keys this rank owns
    gs_batch *batch;           // knows the times in this rank's share of the files
    int64_t readings;          // on the shelf
} gs_gathering;

gs_status gs_gather_readings(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                             gs_gathering *gathering);

typedef struct {
    uint64_t key; // the meter's; 0 for any reading at the time
    gs_reading reading;
} gs_wanted_reading;

// "PATH, line N" of the first row that holds it. Keeping every reading's line would double the
// memory, so this reads the files again, and is for messages only.
const char *gs_locate_reading(gs_job *job, const gs_gathering *gathering,
                              const gs_wanted_reading *wanted);
