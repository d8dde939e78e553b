// Takes the rows of some sources, and gives them back a meter at a time, in order of a hash and
// then of ID. A rank gets the hashes that it owns. Memory is bounded, as in src/base/piles.h.
#pragma once

#include "mpi/data/source.h"

typedef struct gs_row_sorter gs_row_sorter;

typedef struct {
    gs_meter meter;
    int64_t source; // its position among those given
    // These are set only when a row is read back with its values.
    const float *values;
    const char *ends; // the bytes of a gs_register_ends; null if its source has none
} gs_stored_row;

typedef enum { GS_BY_GROUP, GS_BY_KEY } gs_row_order;

// Collective. Reads the sources from start to end. `folder` is that of --scratch, or null.
gs_status gs_row_sorter_fill(gs_job *job, gs_pool *pool, const gs_source *sources, int count,
                             gs_row_order order, const char *folder, gs_row_sorter **store);

// The rest is not collective.

void gs_row_sorter_rewind(gs_row_sorter *store, bool with_values);
// The rows of the next meter, by source and then by origin. They last until the next call. `count`
// is 0 after the last meter.
gs_status gs_row_sorter_next(gs_row_sorter *store, const gs_stored_row *const **rows,
                             int64_t *count, gs_error *error);
