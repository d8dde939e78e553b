#include "mpi/store/slab.h"

#include "src/base/numeric.h"

#include <string.h>

gs_slab gs_slab_of(gs_pool *pool, hid_t array) {
    GS_SCRATCH(scratch);
    gs_slab slab = {.pool = pool, .array = array};
    int64_t rows;
    gs_hdf5_shape(array, &rows, &slab.width);
    const hid_t properties = gs_hdf5_own(scratch, H5Dget_create_plist(array));
    hsize_t chunk[2];
    if (H5Pget_layout(properties) != H5D_CHUNKED || H5Pget_chunk(properties, 2, chunk) != 2)
        return slab;
    // Doubles are the largest numbers in use, and a block may touch two rows of chunks.
    if (2.0 * sizeof(double) * (double)chunk[0] * (double)slab.width > GS_CHUNK_CACHE_BYTES)
        slab.chunk_rows = (int64_t)chunk[0];
    return slab;
}

static bool load(gs_slab *slab, const gs_packing *packing, int64_t first, int64_t end) {
    // Packed numbers are held as doubles too, while they are read.
    const int64_t row_bytes = slab->width * (packing->applies ? 12 : 4);
    const int64_t most = gs_max(1, gs_max(slab->most_bytes, GS_CHUNK_CACHE_BYTES) / row_bytes);
    const int64_t count =
        gs_min(gs_min(end - first, most), slab->chunk_rows - first % slab->chunk_rows);
    slab->values = gs_resize(slab->pool, slab->values, count * slab->width, sizeof(float));
    const bool read =
        gs_read_unpacked(slab->array, packing, first, count, slab->width, slab->values);
    slab->first = first;
    slab->end = read ? first + count : first;
    return read;
}

bool gs_slab_read(gs_slab *slab, const gs_packing *packing, int64_t first, int64_t count,
                  int64_t end, float *values) {
    if (!slab->chunk_rows)
        return gs_read_unpacked(slab->array, packing, first, count, slab->width, values);
    for (int64_t row = first, part; row < first + count; row += part) {
        if ((row < slab->first || row >= slab->end) && !load(slab, packing, row, end))
            return false;
        part = gs_min(first + count, slab->end) - row;
        memcpy(values + (row - first) * slab->width,
               slab->values + (row - slab->first) * slab->width,
               (size_t)(part * slab->width) * sizeof *values);
    }
    if (first + count == end) {
        gs_release(slab->values);
        slab->values = NULL;
        slab->end = slab->first;
    }
    return true;
}
