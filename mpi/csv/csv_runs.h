// Runs of rows, for a reader that is quicker by the column than by the row. Not collective.
#pragma once

#include "mpi/csv/csv.h"

// Up to GS_RUN_ROWS consecutive rows, filler rows among them. It lasts while only these are read.
typedef struct {
    gs_even_rows even; // of a typed table, only the count is set
    int64_t offset;    // of the first
} gs_csv_run;

// As many rows after the current one as cost little to get, and perhaps none. Nothing is consumed
// until gs_csv_skip_to.
gs_csv_run gs_csv_peek(gs_csv *csv);
// The current row alone.
gs_csv_run gs_csv_current(const gs_csv *csv);

// Of one of the rows that were peeked at, or of the line after the last.
static inline int64_t gs_run_offset(const gs_csv_run *run, int64_t row) {
    return run->offset + (run->even.starts ? run->even.starts[row * run->even.stride] : row);
}

// Makes the row at one of a run's offsets the next one.
void gs_csv_skip_to(gs_csv *csv, int64_t offset);

// Mixes each row's cell of a column into the hash `tags[row]`.
void gs_run_tags(const gs_csv *csv, const gs_csv_run *run, int64_t column, uint64_t *tags);
// Returns the first row whose cell is no number, or the run's count.
int64_t gs_run_numbers(const gs_csv *csv, const gs_csv_run *run, int64_t column, double *numbers);

// Shows `visit` the cells of each of this rank's rows in one file. Afterwards the next row is the
// first of all.
gs_status gs_csv_scan_file(gs_csv *csv, int64_t file,
                           void (*visit)(void *self, const gs_cell *cells), void *self,
                           gs_error *error);
