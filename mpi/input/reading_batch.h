// Reads this rank's share of some files as single readings, a batch at a time. Not collective.
#pragma once

#include "mpi/input/known_cells.h"

typedef struct gs_nem12_reader gs_nem12_reader;

typedef struct {
    gs_reading *readings; // their forms are among those of the files
    uint32_t *meters;     // each reading's, by its number
    int64_t count;
    bool last;
    uint64_t origin;      // of the latest row that gave readings
    gs_known_cells known; // lists the meters whose numbers are new in this batch

    double *values; // of a row that has many
    gs_nem12_reader *nem12;
    // Of each column of values, in the latest file that has a column a meter.
    int64_t columns_file;
    gs_meter *column_meters;
    gs_known_kind *column_kinds;
} gs_batch;

gs_batch *gs_batch_create(gs_pool *pool, gs_meter_files *input);
// Replaces the batch by the next few thousand readings.
gs_status gs_batch_read(gs_batch *batch, gs_error *error);
// Replaces it by those of one row, and numbers all their meters anew.
gs_status gs_batch_read_row(gs_batch *batch, gs_error *error);

// For its parts.

// Takes the `count` readings that were written after the batch's last, all of one meter.
void gs_batch_take(gs_batch *batch, uint64_t meter, int64_t count);
// Decodes the next row, or sets `last`.
gs_status gs_batch_add_row(gs_batch *batch, gs_error *error);

// long_rows.c: the first takes the current row of a long file, which must not be left out. The
// second decodes as many of the next rows as it can in bulk, and perhaps none.
gs_status gs_batch_add_long_row(gs_batch *batch, gs_known_kind kind, gs_error *error);
gs_status gs_batch_add_run(gs_batch *batch, gs_error *error);

// nem12_rows.c: takes the current row. A day's readings wait for its 400 records, so the second
// must be called before any row that is not from NEM12, and at the end.
gs_nem12_reader *gs_nem12_reader_create(gs_pool *pool);
gs_status gs_batch_add_nem12_row(gs_batch *batch, gs_error *error);
void gs_batch_finish_nem12_day(gs_batch *batch);
