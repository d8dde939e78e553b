#include "mpi/nilm/spool.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"
#include "src/readings/key_map.h"
#include "src/schema/names.h"

#include <stdlib.h>

typedef struct {
    uint64_t key;
    int64_t name; // its place among the names
    uint32_t source;
    bool universal, zoned;
} entry;

struct gs_spool {
    gs_pool *pool;
    gs_piles piles; // one for each home
    gs_pile_copy copy;
    gs_key_map numbers;
    gs_text names; // each ends in a zero
    entry *homes;
    int64_t count, capacity;
};

gs_spool *gs_spool_create(gs_pool *pool, gs_spill spill) {
    gs_spool *spool = GS_NEW(pool, gs_spool, 1);
    *spool = (gs_spool){pool, gs_piles_create(pool, spill), .numbers = gs_key_map_create(pool),
                        .names.pool = pool};
    return spool;
}

static uint64_t key_of(uint32_t source, gs_cell name) {
    return gs_hash(name.text, strnlen(name.text, (size_t)name.size), source);
}

uint32_t gs_spool_home(gs_spool *spool, uint32_t source, gs_cell name) {
    const uint64_t key = key_of(source, name);
    uint64_t number;
    if (gs_key_map_get(&spool->numbers, key, &number))
        return (uint32_t)number;
    gs_key_map_add(&spool->numbers, key, (uint64_t)spool->count);
    spool->homes =
        gs_reserve(spool->pool, spool->homes, &spool->capacity, spool->count + 1, sizeof(entry));
    spool->homes[spool->count] = (entry){key, spool->names.size, source};
    gs_text_append(&spool->names, name.text, name.size);
    gs_text_append(&spool->names, "", 1);
    gs_piles_extend(&spool->piles, spool->count + 1);
    return (uint32_t)spool->count++;
}

uint64_t gs_spool_key(const gs_spool *spool, uint32_t home) {
    return spool->homes[home].key;
}

void gs_spool_note_clock(gs_spool *spool, uint32_t home, gs_moment moment) {
    spool->homes[home].universal |= moment.has_offset;
    spool->homes[home].zoned |= moment.offset_minutes != 0;
}

// Rows may be in order of time. Sorted, each home's still go to the scratch file in one piece.
gs_status gs_spool_add(gs_spool *spool, gs_power_list *readings, gs_error *error) {
    gs_sort_power(readings->items, readings->count);
    for (const gs_power *reading = readings->items; reading < readings->items + readings->count;
         reading++)
        gs_pile_add(&spool->piles, reading->home, reading, sizeof *reading);
    readings->count = 0;
    return gs_spill_file_status(&spool->piles.file, error);
}

gs_status gs_spool_finish(gs_spool *spool, gs_error *error) {
    gs_piles_finish(&spool->piles);
    return gs_spill_file_status(&spool->piles.file, error);
}

static int by_name(const void *left, const void *right) {
    const gs_spooled_home *a = left, *b = right;
    if (a->source != b->source)
        return GS_ORDER(a->source, b->source);
    const int order = gs_feature_order(&a->name, &b->name);
    return order ? order : strcmp(a->name, b->name);
}

const gs_spooled_home *gs_spool_homes(gs_pool *pool, gs_comm *comm, const gs_spool *spool,
                                      int64_t *count) {
    GS_SCRATCH(scratch);
    const int64_t names_before = gs_total_before(comm, spool->names.size);
    entry *own = gs_copy(scratch, spool->homes, spool->count, sizeof *own);
    for (int64_t i = 0; i < spool->count; i++)
        own[i].name += names_before;
    int64_t total, size;
    const entry *all = gs_gather_all(scratch, comm, own, spool->count, sizeof *own, &total);
    const char *names = gs_gather_all(pool, comm, spool->names.bytes, spool->names.size, 1, &size);
    gs_spooled_home *homes = GS_NEW(pool, gs_spooled_home, total);
    for (int64_t i = 0; i < total; i++)
        homes[i] =
            (gs_spooled_home){all[i].source, names + all[i].name, all[i].universal, all[i].zoned};
    qsort(homes, (size_t)total, sizeof *homes, by_name);
    *count = 0;
    for (int64_t i = 0; i < total; i++) {
        if (!i || by_name(&homes[*count - 1], &homes[i]))
            homes[(*count)++] = homes[i];
        homes[*count - 1].universal |= homes[i].universal;
        homes[*count - 1].zoned |= homes[i].zoned;
    }
    return homes;
}

gs_status gs_spool_take(gs_pool *pool, gs_spool *spool, const gs_spooled_home *home,
                        gs_power_list *list, gs_error *error) {
    uint64_t number;
    if (!gs_key_map_get(&spool->numbers, key_of(home->source, gs_cell_of(home->name)), &number))
        return GS_OK;
    gs_pile_read(&spool->piles, (int64_t)number, &spool->copy);
    const int64_t count = spool->copy.size / (int64_t)sizeof(gs_power);
    list->items =
        gs_reserve(pool, list->items, &list->capacity, list->count + count + 1, sizeof(gs_power));
    if (count)
        memcpy(list->items + list->count, spool->copy.bytes, (size_t)spool->copy.size);
    list->count += count;
    return gs_spill_file_status(&spool->piles.file, error);
}
