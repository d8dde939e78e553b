#include "mpi/store/hdf5_objects.h"

#include "src/base/numeric.h"

static void release_id(void *id) {
    H5Idec_ref(*(hid_t *)id);
}

hid_t gs_hdf5_own(gs_pool *pool, hid_t id) {
    if (id >= 0)
        gs_pool_defer(pool, release_id, gs_copy(pool, &id, 1, sizeof id));
    return id;
}

hid_t gs_hdf5_type(gs_type type) {
    const hid_t types[] = {
        [GS_U8] = H5T_NATIVE_UINT8,  [GS_I16] = H5T_NATIVE_INT16,  [GS_I32] = H5T_NATIVE_INT32,
        [GS_I64] = H5T_NATIVE_INT64, [GS_U64] = H5T_NATIVE_UINT64, [GS_F32] = H5T_NATIVE_FLOAT,
        [GS_F64] = H5T_NATIVE_DOUBLE};
    return types[type];
}

hid_t gs_hdf5_text_type(gs_pool *pool, int64_t width) {
    const hid_t type = gs_hdf5_own(pool, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, (size_t)gs_max(width, 1));
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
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

void gs_hdf5_take_no_locks(hid_t access) {
#if H5_VERSION_GE(1, 12, 0) && !H5_VERSION_GE(1, 12, 1)
    (void)access; // this one version lacks the call, and heeds only HDF5_USE_FILE_LOCKING
#else
    H5Pset_file_locking(access, false, true);
#endif
}
