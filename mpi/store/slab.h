// Reads the rows of an array whose chunks are so tall that a row of them overflows HDF5's cache.
// Each read would inflate them all again, so many blocks are read at once. Not collective.
#pragma once

#include "mpi/store/dataset_foreign.h"

typedef struct {
    gs_pool *pool;
    hid_t array;
    int64_t width;
    int64_t chunk_rows; // 0 if the array needs no slab
    int64_t most_bytes; // for the caller to set
    int64_t first, end; // of the rows in `values`
    float *values;
} gs_slab;

gs_slab gs_slab_of(gs_pool *pool, hid_t array);
// As gs_read_unpacked. It reads ahead as far as the row `end`, and lets go of its memory there.
bool gs_slab_read(gs_slab *slab, const gs_packing *packing, int64_t first, int64_t count,
                  int64_t end, float *values);
