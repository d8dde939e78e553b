#include "mpi/store/hdf5_writer.h"

#include "mpi/comm/abort.h"
#include "mpi/store/hdf5_reader.h"
#include "src/base/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METADATA_BYTES = 64 << 10, MOST_BYTES_A_WRITE = 1 << 30 };

static hid_t or_abort(const gs_hdf5_writer *writer, hid_t result) {
    if (result >= 0)
        return result;
    const char *cause = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO
                            ? strerror(errno)
                            : "HDF5 reported an error";
    unlink(writer->output->temporary);
    gs_abort("%s: cannot write it: %s", writer->output->path, cause);
}

static gs_status reserve_space(gs_job *job, const gs_output_file *output, int64_t bytes) {
    int cause = 0;
    if (job->comm->rank == 0) {
        const int descriptor = open(output->temporary, O_WRONLY);
        // Where the file system cannot reserve, a full disk shows up as a failed write instead.
        if (descriptor < 0 || fallocate(descriptor, 0, 0, bytes + METADATA_BYTES) != 0)
            cause = errno == EOPNOTSUPP ? 0 : errno;
        if (descriptor >= 0)
            close(descriptor);
    }
    return gs_job_agree(job, cause ? GS_FAIL(&job->error, "%s: cannot write its %.2f MB: %s",
                                             output->path, (double)bytes / 1e6, strerror(cause))
                                   : GS_OK);
}

// MPI-IO takes a colon in a path for a driver's name, and Open MPI overruns a buffer on paths of
// 245 bytes. So it gets a short name for the folder.
static gs_status shorten(gs_job *job, gs_pool *pool, const gs_output_file *output,
                         const char **short_path) {
    const char *path = output->temporary;
    const int folder = open(dirname(gs_format(pool, "%s", path)), O_PATH | O_DIRECTORY);
    const gs_status status = folder < 0 ? gs_cannot_write(output->path, &job->error) : GS_OK;
    gs_pool_own_descriptor(pool, folder);
    *short_path = gs_format(pool, "/proc/self/fd/%d%s", folder, strrchr(path, '/'));
    return gs_job_agree(job, status);
}

// Without times, the same content gives the same bytes.
static hid_t timeless_properties(gs_pool *pool, hid_t class) {
    const hid_t properties = gs_hdf5_own(pool, H5Pcreate(class));
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static void close_if_open(void *resource) {
    const gs_hdf5_writer *writer = resource;
    if (writer->id >= 0)
        or_abort(writer, H5Fclose(writer->id));
}

gs_status gs_hdf5_create(gs_job *job, gs_pool *pool, const char *path, const char *kind,
                         int version, int64_t bytes, gs_hdf5_writer **writer) {
    GS_SCRATCH(scratch);
    gs_hdf5_writer *file = *writer = GS_NEW(pool, gs_hdf5_writer, 1);
    file->comm = job->comm;
    GS_TRY(gs_output_begin(job, pool, path, &file->output));
    // A checkpoint may hold figures of single meters.
    if (!strcmp(kind, "checkpoint") && file->output->claim >= 0)
        fchmod(file->output->claim, S_IRUSR | S_IWUSR);
    GS_TRY(reserve_space(job, file->output, bytes));
    const char *short_path;
    GS_TRY(shorten(job, pool, file->output, &short_path));
    gs_abort_on_file_error(scratch, path, file->output->temporary);
    gs_hdf5_silence(pool);
    const hid_t access = gs_hdf5_own(scratch, H5Pcreate(H5P_FILE_ACCESS));
    // One rank needs no MPI-IO, whose settings belong to the host. The file is already claimed.
    const bool shared = job->comm->size > 1;
    if (shared)
        H5Pset_fapl_mpio(access, job->comm->handle, MPI_INFO_NULL);
    gs_hdf5_take_no_locks(access);
    // The layout of HDF5 1.8 has checksums on its metadata, and every current reader knows it.
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    file->id = or_abort(file, H5Fcreate(short_path, H5F_ACC_TRUNC,
                                        timeless_properties(scratch, H5P_FILE_CREATE), access));
    gs_pool_defer(pool, close_if_open, file);
    file->transfer = gs_hdf5_own(pool, H5Pcreate(H5P_DATASET_XFER));
    if (shared)
        H5Pset_dxpl_mpio(file->transfer, H5FD_MPIO_COLLECTIVE);
    gs_hdf5_set_text(file, file->id, "kind", kind);
    gs_hdf5_set_int(file, file->id, "format_version", version);
    // Creating the file emptied it, and with that gave up the first reservation.
    return reserve_space(job, file->output, bytes);
}

gs_status gs_hdf5_try_writing(gs_job *job, const char *path) {
    GS_SCRATCH(scratch);
    gs_hdf5_writer *writer;
    return job->comm->size > 1
               ? gs_hdf5_create(job, scratch, path, "trial", GS_FORMAT_VERSION, 0, &writer)
               : GS_OK;
}

hid_t gs_hdf5_add_group(gs_pool *pool, const gs_hdf5_writer *writer, hid_t parent,
                        const char *name) {
    const hid_t properties = timeless_properties(pool, H5P_GROUP_CREATE);
    return gs_hdf5_own(
        pool, or_abort(writer, H5Gcreate2(parent, name, H5P_DEFAULT, properties, H5P_DEFAULT)));
}

hid_t gs_hdf5_add_array(gs_pool *pool, const gs_hdf5_writer *writer, hid_t parent, const char *name,
                        hid_t type, int64_t rows, int64_t columns) {
    const hsize_t shape[] = {(hsize_t)rows, (hsize_t)columns};
    const hid_t space = gs_hdf5_own(pool, H5Screate_simple(columns ? 2 : 1, shape, NULL));
    const hid_t properties = timeless_properties(pool, H5P_DATASET_CREATE);
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    // MPI-IO always does so, and one rank must write the same bytes.
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    return gs_hdf5_own(pool, or_abort(writer, H5Dcreate2(parent, name, type, space, H5P_DEFAULT,
                                                         properties, H5P_DEFAULT)));
}

void gs_hdf5_write_rows(const gs_hdf5_writer *writer, hid_t array, int64_t first, int64_t count,
                        const void *data) {
    GS_SCRATCH(scratch);
    int64_t rows, columns;
    gs_hdf5_shape(array, &rows, &columns);
    const hid_t type = gs_hdf5_own(scratch, H5Dget_type(array));
    const int64_t row_bytes = columns * (int64_t)H5Tget_size(type);
    const int64_t rows_a_write = gs_max(1, MOST_BYTES_A_WRITE / gs_max(1, row_bytes));
    // HDF5 fails on an array without rows, so that is never written.
    const int64_t most = rows <= rows_a_write ? rows : gs_largest(writer->comm, count);
    for (int64_t done = 0; done < most; done += rows_a_write) {
        const int64_t part = gs_clamp(count - done, 0, rows_a_write);
        hid_t file_space, memory_space;
        gs_hdf5_select_rows(scratch, array, first + done, part, &file_space, &memory_space);
        or_abort(writer, H5Dwrite(array, type, memory_space, file_space, writer->transfer,
                                  part ? (const char *)data + done * row_bytes : ""));
    }
}

static void set_attribute(const gs_hdf5_writer *writer, hid_t object, const char *name, hid_t type,
                          const void *value) {
    GS_SCRATCH(scratch);
    const hid_t space = gs_hdf5_own(scratch, H5Screate(H5S_SCALAR));
    const hid_t attribute =
        gs_hdf5_own(scratch, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    or_abort(writer, H5Awrite(attribute, type, value));
}

void gs_hdf5_set_int(const gs_hdf5_writer *writer, hid_t object, const char *name, int64_t value) {
    set_attribute(writer, object, name, H5T_NATIVE_INT64, &value);
}

void gs_hdf5_set_text(const gs_hdf5_writer *writer, hid_t object, const char *name,
                      const char *text) {
    GS_SCRATCH(scratch);
    set_attribute(writer, object, name, gs_hdf5_text_type(scratch, (int64_t)strlen(text)), text);
}

void gs_hdf5_set_checksum(const gs_hdf5_writer *writer, const char *name, uint64_t checksum) {
    GS_SCRATCH(scratch);
    gs_hdf5_set_text(writer, writer->id, name, gs_format(scratch, "%016" PRIx64, checksum));
}

// Without MPI-IO, closing leaves the unused part of the reserved space at the end of the file.
static void trim_file(const gs_hdf5_writer *writer) {
    GS_SCRATCH(scratch);
    const hid_t access = gs_hdf5_own(scratch, H5Pcreate(H5P_FILE_ACCESS));
    gs_hdf5_take_no_locks(access);
    const char *path = writer->output->temporary;
    const hid_t file =
        gs_hdf5_own(scratch, or_abort(writer, H5Fopen(path, H5F_ACC_RDONLY, access)));
    haddr_t end;
    or_abort(writer, H5Fget_eoa(file, &end));
    or_abort(writer, ftruncate(writer->output->claim, (off_t)end));
}

gs_status gs_hdf5_commit(gs_job *job, gs_hdf5_writer *writer, uint64_t checksum) {
    gs_hdf5_set_checksum(writer, "checksum", checksum);
    or_abort(writer, H5Fclose(writer->id));
    writer->id = H5I_INVALID_HID;
    if (job->comm->size == 1)
        trim_file(writer);
    gs_barrier(job->comm);
    return gs_output_commit(job, writer->output);
}
