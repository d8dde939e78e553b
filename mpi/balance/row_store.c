#include "mpi/balance/row_store.h"

#include "src/base/numeric.h"
#include "src/base/spill_file.h"

#include <string.h>

enum { HELD_BYTES = 32 << 20 };

struct gs_row_store {
    gs_pool *pool;
    int64_t row_bytes, written, held, most_held, capacity; // the last four in rows
    char *rows;
    gs_spill_file file;
};

gs_row_store *gs_row_store_create(gs_pool *pool, int64_t width, const char *folder) {
    const int64_t row_bytes = width * (int64_t)sizeof(float);
    gs_row_store *store = GS_NEW(pool, gs_row_store, 1);
    *store = (gs_row_store){.pool = pool,
                            .row_bytes = row_bytes,
                            .most_held = gs_max(1, HELD_BYTES / row_bytes),
                            .file = {.pool = pool, .folder = gs_scratch_folder(folder)}};
    return store;
}

static void write_held(gs_row_store *store) {
    gs_spill_file_add(&store->file, store->rows, store->held * store->row_bytes);
    gs_spill_file_flush(&store->file);
    store->written += store->held;
    store->held = 0;
}

int64_t gs_row_store_add(gs_row_store *store, const float *values) {
    if (store->held == store->most_held)
        write_held(store);
    if (store->held == store->capacity) {
        store->capacity = gs_min(store->most_held, 8 * store->capacity + 64);
        store->rows = gs_resize(store->pool, store->rows, store->capacity, store->row_bytes);
    }
    memcpy(store->rows + store->held * store->row_bytes, values, store->row_bytes);
    return store->written + store->held++;
}

void gs_row_store_read(gs_row_store *store, int64_t first, int64_t count, float *values) {
    const int64_t on_file = gs_clamp(store->written - first, 0, count);
    const bool read = gs_spill_file_read(&store->file, first * store->row_bytes,
                                         on_file * store->row_bytes, values);
    if (on_file < count)
        memcpy((char *)values + on_file * store->row_bytes,
               store->rows + (first + on_file - store->written) * store->row_bytes,
               (count - on_file) * store->row_bytes);
    if (!read)
        memset(values, 0, count * store->row_bytes);
}

gs_status gs_row_store_check(const gs_row_store *store, gs_error *error) {
    return gs_spill_file_status(&store->file, error);
}
