#include "mpi/store/hdf5_reader.h"

#include "mpi/store/dataset_format.h"
#include "mpi/store/file_identity.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_TEXT = 4096 };

// A sound file on a failing disk must not be called damaged, or its owner may delete it.
static bool system_failed(void) {
    return errno == EIO || errno == ESTALE || errno == EMFILE;
}

// HDF5's printer of errors belongs to the process, so it is only set aside while files are open.
static struct {
    int silencers;
    H5E_auto2_t print;
    void *data;
} host_printer;

static void restore_printer(void *unused) {
    (void)unused;
    if (!--host_printer.silencers)
        H5Eset_auto2(H5E_DEFAULT, host_printer.print, host_printer.data);
}

void gs_hdf5_silence(gs_pool *pool) {
    if (!host_printer.silencers++) {
        H5Eget_auto2(H5E_DEFAULT, &host_printer.print, &host_printer.data);
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    }
    gs_pool_defer(pool, restore_printer, NULL);
}

// Opening a pipe would wait for its writer.
static bool has_signature(const char *path) {
    struct stat kind;
    errno = 0;
    return stat(path, &kind) == 0 && S_ISREG(kind.st_mode) && H5Fis_hdf5(path) > 0;
}

static gs_status read_marks(gs_pool *pool, gs_hdf5_reader *reader, gs_error *error) {
    double version = GS_FIRST_FORMAT_VERSION;
    if (gs_hdf5_get_real(reader, reader->id, "format_version", &version) &&
        version != GS_FIRST_FORMAT_VERSION && version != GS_FORMAT_VERSION)
        return GS_FAIL(error,
                       "its format version is %g, and this gridsift reads versions up to %d%s",
                       version, GS_FORMAT_VERSION, version > GS_FORMAT_VERSION ? "; upgrade" : "");
    reader->version = (int)version;
    reader->kind = gs_hdf5_get_text(pool, reader, reader->id, "kind");
    // In a user's own file, an attribute of that name is the user's.
    reader->has_checksum = H5Aexists(reader->id, "format_version") != 0 &&
                           gs_hdf5_get_checksum(reader, "checksum", &reader->checksum);
    return GS_OK;
}

static gs_status open_file(gs_pool *pool, gs_hdf5_reader *reader, gs_error *error) {
    if (access(reader->path, R_OK) != 0)
        return GS_FAIL(error, "cannot read it: %s", strerror(errno));
    if (!has_signature(reader->path))
        return GS_FAIL(error, "it is not an HDF5 file, or its start is damaged");
    // Files are replaced and never changed in place, and parallel file systems often lack locks.
    const hid_t access_list = gs_hdf5_own(pool, H5Pcreate(H5P_FILE_ACCESS));
    gs_hdf5_take_no_locks(access_list);
    reader->id = gs_hdf5_own(pool, H5Fopen(reader->path, H5F_ACC_RDONLY, access_list));
    if (reader->id < 0)
        return GS_FAIL(error, "it is truncated or damaged");
    return read_marks(pool, reader, error);
}

gs_status gs_hdf5_open(gs_pool *pool, const char *path, gs_hdf5_reader *reader, gs_error *error) {
    gs_hdf5_silence(pool);
    *reader = (gs_hdf5_reader){.path = path};
    return gs_hdf5_conclude(reader, open_file(pool, reader, error), error);
}

gs_status gs_identify_file(gs_pool *pool, const char *path, gs_file_identity *found,
                           gs_error *error) {
    GS_SCRATCH(scratch);
    gs_hdf5_silence(scratch);
    *found = (gs_file_identity){.is_hdf5 = has_signature(path)};
    gs_hdf5_reader reader = {.path = path};
    if (!found->is_hdf5 || open_file(scratch, &reader, error) != GS_OK || reader.unreadable)
        return system_failed() ? gs_hdf5_conclude(&reader, GS_FAILED, error) : GS_OK;
    found->checksum = reader.checksum;
    found->version = reader.version;
    if (reader.kind)
        found->kind = gs_format(pool, "%s", reader.kind);
    else if (H5Lexists(reader.id, "readings", H5P_DEFAULT) > 0)
        found->kind = "data set";
    // Either part is enough, so that damage to one cannot pass for a file without inspections.
    found->has_inspections =
        (H5Lexists(reader.id, GS_INSPECTIONS_GROUP, H5P_DEFAULT) > 0 &&
         H5Lexists(reader.id, GS_INSPECTIONS_GROUP "/kind", H5P_DEFAULT) > 0) ||
        (reader.has_checksum && H5Aexists(reader.id, GS_INSPECTIONS_CHECKSUM) > 0);
    return system_failed() ? gs_hdf5_conclude(&reader, GS_FAILED, error) : GS_OK;
}

gs_status gs_identify_files(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                            const gs_file_identity **found) {
    gs_file_identity *files = GS_NEW(pool, gs_file_identity, count);
    gs_status status = GS_OK;
    for (int i = 0; i < count && job->comm->rank == 0 && status == GS_OK; i++) {
        status = gs_identify_file(pool, paths[i], &files[i], &job->error);
        files[i].kind = NULL;
    }
    GS_TRY(gs_job_agree(job, status));
    gs_broadcast(job->comm, files, (size_t)count * sizeof *files, 0);
    *found = files;
    return GS_OK;
}

// Only a writer that asks for the latest formats gets this version of the superblock.
static bool may_be_too_new(const gs_hdf5_reader *reader) {
    H5F_info2_t about;
    return H5Fget_info2(reader->id, &about) >= 0 && about.super.version >= 3;
}

gs_status gs_hdf5_conclude(const gs_hdf5_reader *reader, gs_status status, gs_error *error) {
    if (reader->unreadable && may_be_too_new(reader))
        status = GS_FAIL(error,
                         "its '%s' is damaged, or needs a later HDF5 than gridsift's %d.%d; with "
                         "h5py, write the file without libver=\"latest\"",
                         reader->unreadable, H5_VERS_MAJOR, H5_VERS_MINOR);
    else if (reader->unreadable)
        status = GS_FAIL(error, "it is damaged: its '%s' cannot be read", reader->unreadable);
    if (status != GS_OK && system_failed())
        status = GS_FAIL(error, "cannot read it: %s", strerror(errno));
    return gs_error_within(error, status, reader->path);
}

gs_status gs_hdf5_same_for_all(gs_job *job, const char *path, uint64_t fingerprint) {
    uint64_t of_first = fingerprint;
    gs_broadcast(job->comm, &of_first, sizeof of_first, 0);
    if (!gs_any(job->comm, fingerprint != of_first))
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: the ranks found different files there; keep it on a shared file system, "
                   "and do not replace it while a job starts",
                   path);
}

// Passes on what HDF5 returned, and notes a failure.
static hid_t noted(gs_hdf5_reader *reader, const char *name, hid_t result) {
    if (result < 0 && !reader->unreadable)
        reader->unreadable = name;
    return result;
}

hid_t gs_hdf5_open_array(gs_pool *pool, gs_hdf5_reader *reader, const char *name) {
    if (noted(reader, name, H5Lexists(reader->id, name, H5P_DEFAULT)) <= 0)
        return H5I_INVALID_HID;
    // The cache spares inflating a chunk for every block. A weight of 1 would never drop one that
    // is partly read, and so set no limit.
    const hid_t access = gs_hdf5_own(pool, H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 10007, GS_CHUNK_CACHE_BYTES, 0);
    return gs_hdf5_own(pool, noted(reader, name, H5Dopen2(reader->id, name, access)));
}

// Negative unless it exists and has one value, of which `type` is then the type.
static hid_t open_single_attribute(gs_pool *pool, gs_hdf5_reader *reader, hid_t object,
                                   const char *name, hid_t *type) {
    if (noted(reader, name, H5Aexists(object, name)) <= 0)
        return H5I_INVALID_HID;
    const hid_t attribute =
        gs_hdf5_own(pool, noted(reader, name, H5Aopen(object, name, H5P_DEFAULT)));
    const hid_t space = gs_hdf5_own(pool, H5Aget_space(attribute));
    *type = gs_hdf5_own(pool, H5Aget_type(attribute));
    return H5Sget_simple_extent_npoints(space) == 1 ? attribute : H5I_INVALID_HID;
}

bool gs_hdf5_get_real(gs_hdf5_reader *reader, hid_t object, const char *name, double *value) {
    GS_SCRATCH(scratch);
    hid_t type;
    const hid_t attribute = open_single_attribute(scratch, reader, object, name, &type);
    return attribute >= 0 && H5Aread(attribute, H5T_NATIVE_DOUBLE, value) >= 0;
}

const char *gs_hdf5_get_text(gs_pool *pool, gs_hdf5_reader *reader, hid_t object,
                             const char *name) {
    GS_SCRATCH(scratch);
    hid_t type;
    const hid_t attribute = open_single_attribute(scratch, reader, object, name, &type);
    if (attribute < 0 || H5Tget_class(type) != H5T_STRING)
        return NULL;
    if (H5Tis_variable_str(type) <= 0) {
        char *text = GS_NEW(pool, char, (int64_t)H5Tget_size(type) + 1);
        return noted(reader, name, H5Aread(attribute, type, text)) >= 0 ? text : NULL;
    }
    char *held = NULL;
    noted(reader, name, H5Aread(attribute, type, &held));
    const char *text = held ? gs_format(pool, "%s", held) : NULL;
    H5free_memory(held);
    return text;
}

bool gs_hdf5_get_checksum(gs_hdf5_reader *reader, const char *name, uint64_t *checksum) {
    GS_SCRATCH(scratch);
    const char *text = gs_hdf5_get_text(scratch, reader, reader->id, name);
    *checksum = text ? strtoull(text, NULL, 16) : 0;
    return text != NULL;
}

bool gs_hdf5_read_rows(hid_t array, hid_t type, int64_t first, int64_t count, void *data) {
    GS_SCRATCH(scratch);
    hid_t file_space, memory_space;
    gs_hdf5_select_rows(scratch, array, first, count, &file_space, &memory_space);
    return !count || H5Dread(array, type, memory_space, file_space, H5P_DEFAULT, data) >= 0;
}

static const char **read_variable_texts(gs_pool *pool, hid_t array, hid_t type, int64_t first,
                                        int64_t count) {
    char **texts = GS_NEW(pool, char *, count);
    if (!gs_hdf5_read_rows(array, type, first, count, texts))
        return NULL;
    for (int64_t i = 0; i < count; i++) {
        char *held = texts[i];
        texts[i] = gs_format(pool, "%s", held ? held : "");
        H5free_memory(held);
    }
    return (const char **)texts;
}

// Null unless all are whole numbers that a double holds exactly.
static const char **read_floats_as_texts(gs_pool *pool, hid_t array, hid_t type, int64_t first,
                                         int64_t count) {
    const double exact = H5Tget_size(type) < sizeof(double) ? 0x1p24 : 0x1p53;
    double *numbers = GS_NEW(pool, double, count);
    const char **texts = GS_NEW(pool, const char *, count);
    if (!gs_hdf5_read_rows(array, H5T_NATIVE_DOUBLE, first, count, numbers))
        return NULL;
    for (int64_t i = 0; i < count; i++) {
        if (!isnan(numbers[i]) && (numbers[i] != floor(numbers[i]) || fabs(numbers[i]) > exact))
            return NULL;
        texts[i] = isnan(numbers[i]) ? "" : gs_format(pool, "%" PRId64, (int64_t)numbers[i]);
    }
    return texts;
}

static const char **read_integers_as_texts(gs_pool *pool, hid_t array, hid_t type, int64_t first,
                                           int64_t count) {
    const bool is_signed = H5Tget_sign(type) != H5T_SGN_NONE;
    uint64_t *numbers = GS_NEW(pool, uint64_t, count);
    const char **texts = GS_NEW(pool, const char *, count);
    if (!gs_hdf5_read_rows(array, is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, first, count,
                           numbers))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        texts[i] = is_signed ? gs_format(pool, "%" PRId64, (int64_t)numbers[i])
                             : gs_format(pool, "%" PRIu64, numbers[i]);
    return texts;
}

const char **gs_hdf5_read_texts(gs_pool *pool, hid_t array, int64_t first, int64_t count) {
    const hid_t type = gs_hdf5_own(pool, H5Dget_type(array));
    if (H5Tis_variable_str(type) > 0)
        return read_variable_texts(pool, array, type, first, count);
    if (H5Tget_class(type) == H5T_INTEGER)
        return read_integers_as_texts(pool, array, type, first, count);
    if (H5Tget_class(type) == H5T_FLOAT)
        return read_floats_as_texts(pool, array, type, first, count);
    const size_t width = H5Tget_size(type);
    if (width > LONGEST_TEXT || H5Tget_class(type) != H5T_STRING)
        return NULL;
    char *packed = gs_alloc(pool, count, width), *ended = gs_alloc(pool, count, width + 1);
    if (!gs_hdf5_read_rows(array, type, first, count, packed))
        return NULL;
    const char **texts = GS_NEW(pool, const char *, count);
    for (int64_t i = 0; i < count; i++)
        texts[i] = memcpy(ended + i * (width + 1), packed + i * width, width);
    return texts;
}
