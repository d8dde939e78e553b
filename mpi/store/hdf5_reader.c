#include "store/hdf5_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool gs_is_hdf5(const char *path) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return H5Fis_hdf5(path) > 0;
}

static gs_status read_marks(gs_pool *pool, gs_hdf5_reader *reader, gs_error *error) {
    double version;
    reader->kind = gs_hdf5_get_text(pool, reader->id, "kind");
    if (gs_hdf5_get_real(reader->id, "format_version", &version) && version != GS_FORMAT_VERSION)
        return GS_FAIL(error, "its format version is %g, and this gridsift reads version %d%s",
                       version, GS_FORMAT_VERSION, version > GS_FORMAT_VERSION ? "; upgrade" : "");
    const char *checksum = gs_hdf5_get_text(pool, reader->id, "checksum");
    reader->has_checksum = checksum != NULL;
    reader->checksum = checksum ? strtoull(checksum, NULL, 16) : 0;
    return GS_OK;
}

gs_status gs_hdf5_open(gs_pool *pool, const char *path, gs_hdf5_reader *reader, gs_error *error) {
    if (access(path, R_OK) != 0)
        return GS_FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    if (!gs_is_hdf5(path))
        return GS_FAIL(error, "%s: it is not an HDF5 file, or its start is damaged", path);
    // Files are replaced and never changed in place, and parallel file systems often lack locks.
    const hid_t access_list = gs_hdf5_own(pool, H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access_list, false, true);
    reader->id = gs_hdf5_own(pool, H5Fopen(path, H5F_ACC_RDONLY, access_list));
    if (reader->id < 0)
        return GS_FAIL(error, "%s: it is truncated or damaged", path);
    return gs_error_within(error, read_marks(pool, reader, error), path);
}

static hid_t open_single_attribute(gs_pool *pool, hid_t object, const char *name) {
    const hid_t attribute = gs_hdf5_own(pool, H5Aopen(object, name, H5P_DEFAULT));
    const hid_t space = gs_hdf5_own(pool, H5Aget_space(attribute));
    return H5Sget_simple_extent_npoints(space) == 1 ? attribute : H5I_INVALID_HID;
}

bool gs_hdf5_get_real(hid_t object, const char *name, double *value) {
    GS_SCRATCH(scratch);
    return H5Aread(open_single_attribute(scratch, object, name), H5T_NATIVE_DOUBLE, value) >= 0;
}

const char *gs_hdf5_get_text(gs_pool *pool, hid_t object, const char *name) {
    GS_SCRATCH(scratch);
    const hid_t attribute = open_single_attribute(scratch, object, name);
    const hid_t type = gs_hdf5_own(scratch, H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING)
        return NULL;
    if (H5Tis_variable_str(type) <= 0) {
        char *text = GS_NEW(pool, char, (int64_t)H5Tget_size(type) + 1);
        return H5Aread(attribute, type, text) >= 0 ? text : NULL;
    }
    char *held = NULL;
    const char *text =
        H5Aread(attribute, type, &held) >= 0 && held ? gs_format(pool, "%s", held) : NULL;
    H5free_memory(held);
    return text;
}

int gs_hdf5_shape(hid_t array, int64_t *rows, int64_t *columns) {
    GS_SCRATCH(scratch);
    hsize_t shape[H5S_MAX_RANK] = {1, 1};
    const int dimensions =
        H5Sget_simple_extent_dims(gs_hdf5_own(scratch, H5Dget_space(array)), shape, NULL);
    *rows = (int64_t)shape[0];
    *columns = (int64_t)shape[1];
    return *rows < 0 || *columns < 0 ? -1 : dimensions;
}

void gs_hdf5_select_rows(gs_pool *pool, hid_t array, int64_t first, int64_t count,
                         hid_t *file_space, hid_t *memory_space) {
    int64_t rows, columns;
    const int dimensions = gs_hdf5_shape(array, &rows, &columns);
    const hsize_t start[] = {(hsize_t)first, 0};
    const hsize_t shape[] = {(hsize_t)(count ? count : 1), (hsize_t)columns};
    *file_space = gs_hdf5_own(pool, H5Dget_space(array));
    *memory_space = gs_hdf5_own(pool, H5Screate_simple(dimensions == 2 ? 2 : 1, shape, NULL));
    if (count && (dimensions == 1 || dimensions == 2)) {
        H5Sselect_hyperslab(*file_space, H5S_SELECT_SET, start, NULL, shape, NULL);
    } else {
        H5Sselect_none(*file_space);
        H5Sselect_none(*memory_space);
    }
}

bool gs_hdf5_read_rows(hid_t array, hid_t type, int64_t first, int64_t count, void *data) {
    GS_SCRATCH(scratch);
    hid_t file_space, memory_space;
    gs_hdf5_select_rows(scratch, array, first, count, &file_space, &memory_space);
    return !count || H5Dread(array, type, memory_space, file_space, H5P_DEFAULT, data) >= 0;
}
