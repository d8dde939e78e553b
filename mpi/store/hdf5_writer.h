// Writing HDF5 files, for the other files of this folder.
//
// Writing is collective, over MPI-IO, and atomic. Disk space is reserved first, so a full disk is
// an ordinary error. Any later failure ends the job with one message: HDF5 would leave the other
// ranks waiting inside its own collectives.
#pragma once

#include "mpi/files/output_file.h"
#include "mpi/store/hdf5_objects.h"

typedef struct {
    gs_comm *comm;
    hid_t id, transfer;
    gs_output_file *output;
} gs_hdf5_writer;

// `bytes` is the size of all arrays to come.
// `kind` ("data set", "model", "checkpoint") and the format version become root attributes.
gs_status gs_hdf5_create(gs_job *job, gs_pool *pool, const char *path, const char *kind,
                         int version, int64_t bytes, gs_hdf5_writer **writer);
// Fails now if MPI-IO could not create the file later. The path stays as it is.
gs_status gs_hdf5_try_writing(gs_job *job, const char *path);
// These two belong to `pool`, which must go before the commit. `columns` 0 gives one dimension.
hid_t gs_hdf5_add_group(gs_pool *pool, const gs_hdf5_writer *writer, hid_t parent,
                        const char *name);
hid_t gs_hdf5_add_array(gs_pool *pool, const gs_hdf5_writer *writer, hid_t parent, const char *name,
                        hid_t type, int64_t rows, int64_t columns);
// Each rank writes its own rows, which may be none, from data of the array's own type.
void gs_hdf5_write_rows(const gs_hdf5_writer *writer, hid_t array, int64_t first, int64_t count,
                        const void *data);
void gs_hdf5_set_int(const gs_hdf5_writer *writer, hid_t object, const char *name, int64_t value);
void gs_hdf5_set_text(const gs_hdf5_writer *writer, hid_t object, const char *name,
                      const char *text);
// An attribute of the root, in hexadecimal.
void gs_hdf5_set_checksum(const gs_hdf5_writer *writer, const char *name, uint64_t checksum);
// Adds the root attribute `checksum`, closes the file and gives it its name.
gs_status gs_hdf5_commit(gs_job *job, gs_hdf5_writer *writer, uint64_t checksum);
