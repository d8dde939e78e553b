// Records spread over the ranks by key, so that no rank holds them all and any can look them up.
// A record is a struct whose first member is its uint64_t key, which is a hash.
#pragma once

#include "mpi/comm/exchange.h"
#include "src/base/meter.h"

// Start with `gs_directory directory = {.pool = pool, .record_size = sizeof(record)}`.
typedef struct {
    gs_pool *pool;
    size_t record_size;
    void *records; // once settled: those whose keys this rank owns, in order of key, then of bytes
    int64_t count, capacity;
} gs_directory;

// Not collective. Returns a zeroed record with this key, to be filled in before the next call.
void *gs_directory_add(gs_directory *directory, uint64_t key);
// Collective, once, after the last addition.
void gs_directory_settle(gs_comm *comm, gs_directory *directory);

// Not collective. This rank's first record with the key, which any others with it follow; or null.
void *gs_directory_find(const gs_directory *directory, uint64_t key);
// Collective. Fills `records[count]` with each key's first record, or with zeros if it has none.
void gs_directory_look_up(gs_comm *comm, const gs_directory *directory, const uint64_t *keys,
                          int64_t count, void *records);

// Collective. All the records of each key, one key after another. `counts[count]` gets how many.
void *gs_directory_look_up_all(gs_pool *pool, gs_comm *comm, const gs_directory *directory,
                               const uint64_t *keys, int64_t count, int64_t *counts);

// Collective. The route that takes any such records to the owners of their keys.
gs_route gs_route_by_hash(gs_pool *pool, gs_comm *comm, const void *records, size_t record_size,
                          int64_t count);

// Not collective. Of the meters that the rows stand for.
uint64_t *gs_keys_of(gs_pool *pool, const gs_meter *meters, int64_t count);
