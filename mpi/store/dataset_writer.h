// Writes any source as a data set, a block at a time.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/census.h"
#include "mpi/data/source.h"

// What must be known about a rank's rows before the first is written.
typedef struct {
    int64_t rows;
    int64_t id_bytes; // of the longest ID, or more
    bool labels, groups, areas, injected_theft, bills;
    bool registers; // the source has ends, and they are to be kept; the same on every rank
    const gs_directory *inspections; // of gs_label_row, for HDF5; null on every rank or on none
} gs_outline;

// Adds the block's meters to `self`, a gs_outline that started zeroed.
gs_status gs_outline_block(gs_job *job, void *self, gs_block *block);

// Not collective. Whether the name asks for CSV, Parquet, a workbook or standard output.
bool gs_is_table_name(const char *path);

// Collective and atomic. The file is a wide table if its name says so, and else HDF5.
// Every meter must have had gs_meter_fingerprint on the readings that it comes with. `outline` may
// be null, which costs one more pass over the source. `census` is that of what was written.
gs_status gs_dataset_write(gs_job *job, const char *path, const gs_source *source,
                           const gs_outline *outline, gs_census *census);
