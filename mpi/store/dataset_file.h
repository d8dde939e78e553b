// One data set in HDF5, open for reading. Not collective.
#pragma once

#include "mpi/data/source.h"
#include "mpi/store/dataset_foreign.h"
#include "mpi/store/dataset_format.h"
#include "mpi/store/hdf5_reader.h"
#include "mpi/store/slab.h"

enum { GS_ROW_BITS = 40 }; // a file has fewer than 2^this rows

typedef struct {
    gs_hdf5_reader reader;
    bool has_extras_checksum;
    uint64_t extras_checksum;
    gs_columns calendar;
    int64_t rows;
    hid_t readings, ids;
    hid_t registers; // negative if absent
    gs_packing packing;
    gs_slab slab;
    hid_t arrays[GS_METER_ARRAYS]; // negative where absent
    bool by_name[GS_METER_ARRAYS];
} gs_dataset_file;

// Checks the type and shape of every part.
gs_status gs_dataset_file_open(gs_pool *pool, const char *path, gs_dataset_file *file,
                               gs_error *error);
// Fills a block that has its count, and checks every value. A meter's origin is its row. `end` is
// that of the rows that will be asked for.
gs_status gs_dataset_file_read(gs_dataset_file *file, int64_t first, int64_t end,
                               const gs_block *block, gs_error *error);
