// A private file for data that outgrows memory. It has no name, so it goes with its process,
// however that ends.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>

// Start with `gs_spill_file file = {.pool = pool, .folder = folder}`.
typedef struct {
    gs_pool *pool;
    const char *folder;
    int64_t size;
    int cause; // the errno of the first failure, after which nothing more is tried
    int descriptor;
    char *waiting; // the file's last bytes, which are not written yet; null until it is open
    int64_t waiting_size;
} gs_spill_file;

// `given` is that of --scratch, or null.
const char *gs_scratch_folder(const char *given);

// The first addition does so too.
void gs_spill_file_open(gs_spill_file *file);
void gs_spill_file_add(gs_spill_file *file, const void *bytes, int64_t size);
// Writes what still waits.
void gs_spill_file_flush(gs_spill_file *file);
// Of what was flushed. False after any failure.
bool gs_spill_file_read(gs_spill_file *file, int64_t offset, int64_t size, void *to);
// Words the first failure.
gs_status gs_spill_file_status(const gs_spill_file *file, gs_error *error);
