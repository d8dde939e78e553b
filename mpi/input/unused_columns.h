// Watches the columns that are not used, through all rows, for signs that they should be.
#pragma once

#include "mpi/job/job.h"
#include "src/schema/layout.h"

typedef struct gs_unused_columns gs_unused_columns;

gs_unused_columns *gs_unused_columns_create(gs_pool *pool);

// Not collective. Notes the watched cells of a row. Equal rows of a meter need be noted only once.
void gs_note_unused_cells(gs_unused_columns *unused, const gs_header *header,
                          const gs_layout *layout, const gs_cell *cells, uint64_t meter_key);
// Not collective. Notes the value for which a row was left out.
void gs_note_left_out(gs_unused_columns *unused, const char *column, gs_cell value);

typedef struct {
    const char *name; // of the input
    const gs_input_options *options;
    bool has_ids;
    bool meters_share_files; // there are more meters than files
    bool flag_is_no_label;   // the result: it changes within a meter
} gs_unused_review;

// Collective, once, after the last row. Shows the values that were seen, and fails with the options
// that would settle each column in doubt.
gs_status gs_review_unused_columns(gs_job *job, gs_unused_columns *unused,
                                   gs_unused_review *review);

// Not collective. Notes a reading's cell in one of the columns that `name` matches; see
// gs_qualities.
void gs_note_quality(gs_unused_columns *unused, const char *name, gs_cell value, double reading);
