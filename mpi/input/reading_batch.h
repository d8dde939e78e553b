// Reads this rank's share of some files as single readings, a batch at a time. Not collective.
#pragma once

#include "input/meter_files.h"
#include "readings/clocks.h"
#include "readings/shelf.h"

// Belongs to the reader until its next call.
typedef struct {
    gs_keyed_reading *readings;
    uint64_t *origins; // of each reading's row
    int64_t count;
    gs_meter *meters; // every meter comes with or before its first reading, and may come again
    int64_t meter_count;
    bool last;
} gs_batch;

typedef struct gs_batch_reader gs_batch_reader;

gs_batch_reader *gs_batch_reader_create(gs_pool *pool, const gs_meter_files *input);
gs_status gs_batch_read(gs_batch_reader *reader, gs_batch *batch, gs_error *error);
// The different times that were read so far, in order.
const uint32_t *gs_batch_times(gs_batch_reader *reader, int64_t *count);
// Their offsets.
gs_clocks *gs_batch_clocks(gs_batch_reader *reader);
