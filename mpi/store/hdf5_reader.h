// Reading HDF5 files. Each rank reads on its own, so a damaged file cannot hang the others.
#pragma once

#include "store/hdf5_writer.h"

typedef struct {
    hid_t id;
    const char *kind; // null in a file that gridsift did not write
    bool has_checksum;
    uint64_t checksum;
} gs_hdf5_reader;

bool gs_is_hdf5(const char *path);
// Refuses a file that is missing, truncated, not HDF5, or of a later format version.
gs_status gs_hdf5_open(gs_pool *pool, const char *path, gs_hdf5_reader *reader, gs_error *error);

// False unless the attribute exists and holds one number.
bool gs_hdf5_get_real(hid_t object, const char *name, double *value);
// Null unless the attribute exists and holds one text, of fixed or variable length.
const char *gs_hdf5_get_text(gs_pool *pool, hid_t object, const char *name);

// The number of dimensions, or -1. `columns` is 1 for one dimension.
int gs_hdf5_shape(hid_t array, int64_t *rows, int64_t *columns);
// Converts to `type`. For arrays of one or two dimensions.
bool gs_hdf5_read_rows(hid_t array, hid_t type, int64_t first, int64_t count, void *data);

// Selects rows in the array's space, and makes the matching space in memory.
void gs_hdf5_select_rows(gs_pool *pool, hid_t array, int64_t first, int64_t count,
                         hid_t *file_space, hid_t *memory_space);
