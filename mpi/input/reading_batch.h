// Reads this rank's share of some files as single readings, a batch at a time. Not collective.
#pragma once

#include "mpi/input/known_cells.h"

typedef struct {
    gs_reading *readings;
    uint32_t *meters; // each reading's, by its number
    int64_t count;
    bool last;
    gs_known_cells known; // lists the meters whose numbers are new in this batch

    int64_t wide_file; // the last one whose times were noted
    double *values;    // of a row that has many
} gs_batch;

gs_batch *gs_batch_create(gs_pool *pool, const gs_meter_files *input);
// Replaces the batch by the next few thousand readings.
gs_status gs_batch_read(gs_batch *batch, gs_error *error);
// Replaces it by those of one row, which is then the current one.
gs_status gs_batch_read_row(gs_batch *batch, gs_error *error);
