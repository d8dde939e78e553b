// Reading HDF5 files. Each rank reads on its own, so a damaged file cannot hang the others.
#pragma once

#include "mpi/job/job.h"
#include "mpi/store/hdf5_objects.h"

enum { GS_CHUNK_CACHE_BYTES = 16 << 20 };

typedef struct {
    const char *path;
    hid_t id;
    const char *kind; // null in a file that gridsift did not write
    int version;
    bool has_checksum;
    uint64_t checksum;
    const char *unreadable; // a part that looked absent only because reading it failed
} gs_hdf5_reader;

// Keeps HDF5 from printing its errors, until the pool goes.
void gs_hdf5_silence(gs_pool *pool);

// Refuses a file that is missing, truncated, not HDF5, or of a later format version.
gs_status gs_hdf5_open(gs_pool *pool, const char *path, gs_hdf5_reader *reader, gs_error *error);
// Ends any reading. Fails if `status` did or a part was unreadable, and names the file and cause.
gs_status gs_hdf5_conclude(const gs_hdf5_reader *reader, gs_status status, gs_error *error);
// Collective. Refuses a path that led the ranks to different files, as far as `fingerprint` tells.
gs_status gs_hdf5_same_for_all(gs_job *job, const char *path, uint64_t fingerprint);

// In these, `name` must last as long as the reader. Negative if the root has no such array.
hid_t gs_hdf5_open_array(gs_pool *pool, gs_hdf5_reader *reader, const char *name);
// False unless the attribute exists and holds one number.
bool gs_hdf5_get_real(gs_hdf5_reader *reader, hid_t object, const char *name, double *value);
// Null unless the attribute exists and holds one text, of fixed or variable length.
const char *gs_hdf5_get_text(gs_pool *pool, gs_hdf5_reader *reader, hid_t object, const char *name);
// False unless the root has this attribute, with a text.
bool gs_hdf5_get_checksum(gs_hdf5_reader *reader, const char *name, uint64_t *checksum);

// Converts to `type`. For arrays of one or two dimensions.
bool gs_hdf5_read_rows(hid_t array, hid_t type, int64_t first, int64_t count, void *data);
// Texts of fixed or variable length, or whole numbers as text. Null if they cannot be read.
const char **gs_hdf5_read_texts(gs_pool *pool, hid_t array, int64_t first, int64_t count);
