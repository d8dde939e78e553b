// What reading and writing HDF5 share. Nothing here is collective.
#pragma once

#include "src/base/state.h"

#include <hdf5.h>

enum { GS_FIRST_FORMAT_VERSION = 1, GS_FORMAT_VERSION = 2 };

// Closes any identifier when the pool goes, and returns it. Accepts failures.
hid_t gs_hdf5_own(gs_pool *pool, hid_t id);
// For a list of file access properties. Many parallel file systems have no locks.
void gs_hdf5_take_no_locks(hid_t access);
// Native, since a conversion would silently turn collective I/O off. For the types of numbers.
hid_t gs_hdf5_type(gs_type type);
// Fixed-length UTF-8 text, padded with zeros.
hid_t gs_hdf5_text_type(gs_pool *pool, int64_t width);

// The number of dimensions, or -1. `columns` is 1 for one dimension.
int gs_hdf5_shape(hid_t array, int64_t *rows, int64_t *columns);
// Selects rows in the array's space, and makes the matching space in memory.
void gs_hdf5_select_rows(gs_pool *pool, hid_t array, int64_t first, int64_t count,
                         hid_t *file_space, hid_t *memory_space);
