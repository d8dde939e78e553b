// The table of inspections within a data set. Both functions are collective.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/label_row.h"
#include "mpi/store/hdf5_writer.h"

// The most that a row takes in the file.
enum { GS_INSPECTION_BYTES = GS_ID_BYTES + 10 };

// `rows` is a settled directory of gs_label_row.
void gs_inspection_arrays_write(const gs_hdf5_writer *file, const gs_directory *rows);
// Adds this rank's share of the file's rows to `rows`, which is not yet settled.
gs_status gs_inspection_arrays_read(gs_job *job, const char *path, gs_directory *rows);
