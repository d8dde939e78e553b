// One data set in HDF5, open for reading. Not collective.
#pragma once

#include "mpi/store/dataset_foreign.h"
#include "mpi/store/dataset_format.h"
#include "mpi/store/hdf5_reader.h"
#include "src/base/columns.h"

enum { GS_ROW_BITS = 40 }; // a file has fewer than 2^this rows

typedef struct {
    gs_hdf5_reader reader;
    bool has_extras_checksum;
    uint64_t extras_checksum;
    gs_columns calendar;
    int64_t rows;
    hid_t readings, ids;
    gs_packing packing;
    hid_t arrays[GS_METER_ARRAYS]; // negative where absent
    bool by_name[GS_METER_ARRAYS];
} gs_dataset_file;

// Checks the type and shape of every part.
gs_status gs_dataset_file_open(gs_pool *pool, const char *path, gs_dataset_file *file,
                               gs_error *error);
// Checks every value. A meter's origin is its row.
gs_status gs_dataset_file_read(const gs_dataset_file *file, int64_t first, int64_t count,
                               gs_meter *meters, float *values, gs_error *error);
