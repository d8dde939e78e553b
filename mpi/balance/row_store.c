#include "mpi/balance/row_store.h"

#include "src/base/numeric.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HELD_BYTES = 32 << 20 };

struct gs_row_store {
    gs_pool *pool;
    const char *folder;
    int64_t row_bytes, written, held, most_held, capacity; // the last four in rows
    char *rows;
    int file, failure; // an errno
};

static void close_file(void *self) {
    const gs_row_store *store = self;
    if (store->file >= 0)
        close(store->file);
}

gs_row_store *gs_row_store_create(gs_pool *pool, int64_t width, const char *folder) {
    const char *temporary = getenv("TMPDIR");
    const int64_t row_bytes = width * (int64_t)sizeof(float);
    gs_row_store *store = GS_NEW(pool, gs_row_store, 1);
    *store = (gs_row_store){.pool = pool,
                            .folder = folder                    ? folder
                                      : temporary && *temporary ? temporary
                                                                : P_tmpdir,
                            .row_bytes = row_bytes,
                            .most_held = gs_max(1, HELD_BYTES / row_bytes),
                            .file = -1};
    gs_pool_defer(pool, close_file, store);
    return store;
}

static void transfer(gs_row_store *store, bool writing, int64_t first, int64_t count, char *bytes) {
    for (int64_t done = 0, size = count * store->row_bytes; done < size && !store->failure;) {
        const off_t at = first * store->row_bytes + done;
        const ssize_t moved = writing ? pwrite(store->file, bytes + done, size - done, at)
                                      : pread(store->file, bytes + done, size - done, at);
        if (moved > 0)
            done += moved;
        else if (moved == 0 || errno != EINTR)
            store->failure = moved ? errno : EIO;
    }
}

static void write_held(gs_row_store *store) {
    if (store->file < 0 && !store->failure) {
        char *path = gs_format(store->pool, "%s/gridsift-XXXXXX", store->folder);
        store->file = mkstemp(path);
        if (store->file < 0 || unlink(path))
            store->failure = errno;
    }
    transfer(store, true, store->written, store->held, store->rows);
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
    transfer(store, false, first, on_file, (char *)values);
    if (on_file < count)
        memcpy((char *)values + on_file * store->row_bytes,
               store->rows + (first + on_file - store->written) * store->row_bytes,
               (count - on_file) * store->row_bytes);
    if (store->failure)
        memset(values, 0, count * store->row_bytes);
}

gs_status gs_row_store_check(const gs_row_store *store, gs_error *error) {
    if (!store->failure)
        return GS_OK;
    return GS_FAIL(error,
                   "%s: the readings cannot be set aside there: %s; name a folder with more room "
                   "in TMPDIR",
                   store->folder, strerror(store->failure));
}
