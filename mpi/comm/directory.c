#include "mpi/comm/directory.h"

#include "src/base/numeric.h"

#include <stdlib.h>
#include <string.h>

static void *record_at(const gs_directory *directory, int64_t position) {
    return (char *)directory->records + position * directory->record_size;
}

static uint64_t key_of(const void *record) {
    return *(const uint64_t *)record;
}

static void *make_room(gs_directory *directory, int64_t count) {
    directory->records = gs_reserve(directory->pool, directory->records, &directory->capacity,
                                    directory->count + count, directory->record_size);
    directory->count += count;
    return record_at(directory, directory->count - count);
}

void *gs_directory_add(gs_directory *directory, uint64_t key) {
    return memcpy(memset(make_room(directory, 1), 0, directory->record_size), &key, sizeof key);
}

static int by_key_and_bytes(const void *left, const void *right, void *size) {
    const int by_key = GS_ORDER(key_of(left), key_of(right));
    return by_key ? by_key : memcmp(left, right, *(size_t *)size);
}

void gs_directory_settle(gs_comm *comm, gs_directory *directory) {
    enum { ROUND = 1 << 16 };
    make_room(directory, 0);
    gs_directory owned = {directory->pool, directory->record_size, gs_alloc(directory->pool, 0, 1)};
    const int64_t most = gs_largest(comm, directory->count);
    for (int64_t sent = 0; sent <= most; sent += ROUND) {
        GS_SCRATCH(scratch);
        const int64_t count = gs_clamp(directory->count - sent, 0, ROUND);
        const gs_route route = gs_route_by_hash(
            scratch, comm, record_at(directory, count ? sent : 0), directory->record_size, count);
        gs_route_send(&route, record_at(directory, count ? sent : 0), directory->record_size,
                      make_room(&owned, route.received));
    }
    gs_release(directory->records);
    qsort_r(owned.records, (size_t)owned.count, owned.record_size, by_key_and_bytes,
            &owned.record_size);
    *directory = owned;
}

void *gs_directory_find(const gs_directory *directory, uint64_t key) {
    int64_t low = 0, high = directory->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (key_of(record_at(directory, middle)) < key)
            low = middle + 1;
        else
            high = middle;
    }
    const bool found = low < directory->count && key_of(record_at(directory, low)) == key;
    return found ? record_at(directory, low) : NULL;
}

void gs_directory_look_up(gs_comm *comm, const gs_directory *directory, const uint64_t *keys,
                          int64_t count, void *records) {
    GS_SCRATCH(scratch);
    const gs_route route = gs_route_by_hash(scratch, comm, keys, sizeof *keys, count);
    const uint64_t *asked = gs_route_deliver(scratch, &route, keys, sizeof *keys);
    char *answers = gs_alloc(scratch, route.received, directory->record_size);
    for (int64_t i = 0; i < route.received; i++) {
        const void *record = gs_directory_find(directory, asked[i]);
        if (record)
            memcpy(answers + i * directory->record_size, record, directory->record_size);
    }
    gs_route_answer(&route, answers, directory->record_size, records);
}

static int64_t count_records(const gs_directory *directory, const char *first) {
    const char *end = record_at(directory, directory->count), *next = first;
    while (next && next < end && key_of(next) == key_of(first))
        next += directory->record_size;
    return next ? (next - first) / (int64_t)directory->record_size : 0;
}

// The answers come back by owner, and each owner's in the order of the questions.
static void *put_in_order(gs_pool *pool, gs_comm *comm, const char *answers, size_t size,
                          const uint64_t *keys, const int64_t *counts, int64_t count) {
    GS_SCRATCH(scratch);
    int64_t *next = GS_NEW(scratch, int64_t, comm->size + 1);
    for (int64_t i = 0; i < count; i++)
        next[gs_owner(comm, keys[i]) + 1] += counts[i];
    for (int rank = 0; rank < comm->size; rank++)
        next[rank + 1] += next[rank];
    char *records = gs_alloc(pool, next[comm->size], size), *to = records;
    for (int64_t i = 0; i < count; to += counts[i++] * size) {
        int64_t *from = &next[gs_owner(comm, keys[i])];
        memcpy(to, answers + *from * size, counts[i] * size);
        *from += counts[i];
    }
    return records;
}

void *gs_directory_look_up_all(gs_pool *pool, gs_comm *comm, const gs_directory *directory,
                               const uint64_t *keys, int64_t count, int64_t *counts) {
    GS_SCRATCH(scratch);
    const size_t size = directory->record_size;
    const gs_route route = gs_route_by_hash(scratch, comm, keys, sizeof *keys, count);
    const uint64_t *asked = gs_route_deliver(scratch, &route, keys, sizeof *keys);
    const char **firsts = GS_NEW(scratch, const char *, route.received);
    int64_t *found = GS_NEW(scratch, int64_t, route.received), total = 0;
    for (int64_t i = 0; i < route.received; i++) {
        firsts[i] = gs_directory_find(directory, asked[i]);
        total += found[i] = count_records(directory, firsts[i]);
    }
    gs_route_answer(&route, found, sizeof *found, counts);
    char *answers = gs_alloc(scratch, total, size);
    int *askers = GS_NEW(scratch, int, total), asker = 0;
    for (int64_t i = 0, at = 0; i < route.received; i++) {
        while (i >= route.receive_starts[asker] + route.receive_counts[asker])
            asker++;
        for (int64_t k = 0; k < found[i]; k++, at++) {
            memcpy(answers + at * size, firsts[i] + k * size, size);
            askers[at] = asker;
        }
    }
    const gs_route back = gs_route_plan(scratch, comm, askers, total);
    return put_in_order(pool, comm, gs_route_deliver(scratch, &back, answers, size), size, keys,
                        counts, count);
}

gs_route gs_route_by_hash(gs_pool *pool, gs_comm *comm, const void *records, size_t record_size,
                          int64_t count) {
    int *owners = GS_NEW(pool, int, count);
    for (int64_t i = 0; i < count; i++)
        owners[i] = gs_owner(comm, key_of((const char *)records + i * record_size));
    return gs_route_plan(pool, comm, owners, count);
}

uint64_t *gs_keys_of(gs_pool *pool, const gs_meter *meters, int64_t count) {
    uint64_t *keys = GS_NEW(pool, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        keys[i] = gs_subject_of(&meters[i]);
    return keys;
}
