// A rank's range of hashes is cut into parts that are each small enough to be sorted in the cache.
// A part has one pile for its meters and one for their values, so that the meters can be read
// alone.
#include "mpi/data/row_sorter.h"

#include "mpi/comm/exchange.h"
#include "mpi/job/spill.h"
#include "src/base/numeric.h"
#include "src/base/order.h"

#include <stdlib.h>
#include <string.h>

enum { PART_BYTES = 512 << 10, FEWEST_PARTS = 16, LEAST_CHUNKS_A_PART = 8 };

typedef struct {
    int64_t ends, values;
} row_bytes;

struct gs_row_sorter {
    gs_pool *pool;
    gs_piles piles;
    gs_row_order order;
    row_bytes *sizes; // for each source
    int64_t parts, filling;

    bool with_values;
    int64_t next_part, next_row, count, capacity;
    gs_pile_copy rows, values;
    const gs_stored_row **sorted;
};

static uint64_t hash_of(const gs_row_sorter *store, const gs_meter *meter) {
    return store->order == GS_BY_KEY ? meter->key : meter->group;
}

static gs_block move_to_owners(gs_pool *pool, gs_comm *comm, const gs_row_sorter *store,
                               const gs_block *block) {
    const row_bytes size = store->sizes[store->filling];
    int *owners = GS_NEW(pool, int, block->count);
    for (int64_t i = 0; i < block->count; i++)
        owners[i] = gs_owner(comm, hash_of(store, &block->meters[i]));
    const gs_route route = gs_route_plan(pool, comm, owners, block->count);
    gs_block own = {.count = route.received};
    own.meters = gs_route_deliver(pool, &route, block->meters, sizeof(gs_meter));
    own.values = gs_route_deliver(pool, &route, block->values, (size_t)size.values);
    if (size.ends)
        own.ends = gs_route_deliver(pool, &route, block->ends, (size_t)size.ends);
    return own;
}

static gs_status store_block(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    gs_row_sorter *store = self;
    const row_bytes size = store->sizes[store->filling];
    const gs_block own =
        job->comm->size > 1 ? move_to_owners(scratch, job->comm, store, block) : *block;
    for (int64_t i = 0; i < own.count; i++) {
        // What is left of the hash, once it has chosen the rank.
        const uint64_t rest = hash_of(store, &own.meters[i]) * (uint64_t)job->comm->size;
        const int64_t pile = 2 * (int64_t)gs_below(rest, store->parts);
        const gs_stored_row row = {.meter = own.meters[i], .source = store->filling};
        gs_pile_add(&store->piles, pile, &row, sizeof row);
        if (size.ends)
            gs_pile_add(&store->piles, pile + 1, &own.ends[i], size.ends);
        gs_pile_add(&store->piles, pile + 1, (char *)own.values + i * size.values, size.values);
    }
    return gs_spill_file_status(&store->piles.file, &job->error);
}

gs_status gs_row_sorter_fill(gs_job *job, gs_pool *pool, const gs_source *sources, int count,
                             gs_row_order order, const char *folder, gs_row_sorter **store) {
    GS_TIMED(job, GS_PHASE_READ);
    gs_row_sorter *self = *store = GS_NEW(pool, gs_row_sorter, 1);
    *self = (gs_row_sorter){.pool = pool,
                            .piles = gs_piles_create(pool, gs_choose_spill(job->comm, folder)),
                            .order = order,
                            .sizes = GS_NEW(pool, row_bytes, count)};
    double bytes = 0;
    for (int s = 0; s < count; s++) {
        self->sizes[s] = (row_bytes){sources[s].has_ends ? sizeof(gs_register_ends) : 0,
                                     sources[s].width * (int64_t)sizeof(float)};
        bytes += (double)sources[s].expected_rows *
                 (double)(self->sizes[s].values + (int64_t)sizeof(gs_stored_row));
    }
    self->parts = gs_max(FEWEST_PARTS, gs_min((int64_t)(bytes / job->comm->size / PART_BYTES),
                                              self->piles.most_chunks / LEAST_CHUNKS_A_PART));
    gs_piles_extend(&self->piles, 2 * self->parts);
    for (; self->filling < count; self->filling++)
        GS_TRY(gs_source_scan(job, &sources[self->filling], store_block, self));
    return gs_finish_piles(job, &self->piles, sources->name);
}

void gs_row_sorter_rewind(gs_row_sorter *store, bool with_values) {
    store->with_values = with_values;
    store->next_part = store->next_row = store->count = 0;
}

static int by_meter(const gs_row_sorter *store, const gs_meter *a, const gs_meter *b) {
    const int order = GS_ORDER(hash_of(store, a), hash_of(store, b));
    return order ? order : strcmp(a->id, b->id);
}

static int by_place(const void *left, const void *right, void *store) {
    const gs_stored_row *a = *(const gs_stored_row *const *)left;
    const gs_stored_row *b = *(const gs_stored_row *const *)right;
    const int order = by_meter(store, &a->meter, &b->meter);
    return order                    ? order
           : a->source != b->source ? GS_ORDER(a->source, b->source)
                                    : GS_ORDER(a->meter.origin, b->meter.origin);
}

static gs_status read_part(gs_row_sorter *store, int64_t part, gs_error *error) {
    gs_pile_read(&store->piles, 2 * part, &store->rows);
    if (store->with_values)
        gs_pile_read(&store->piles, 2 * part + 1, &store->values);
    GS_TRY(gs_spill_file_status(&store->piles.file, error));
    gs_stored_row *rows = (gs_stored_row *)store->rows.bytes;
    store->next_row = 0;
    store->count = store->rows.size / (int64_t)sizeof *rows;
    store->sorted = gs_reserve(store->pool, store->sorted, &store->capacity, store->count,
                               sizeof(gs_stored_row *));
    const char *at = store->values.bytes;
    for (int64_t i = 0; i < store->count; i++) {
        store->sorted[i] = &rows[i];
        if (!store->with_values)
            continue;
        const row_bytes size = store->sizes[rows[i].source];
        rows[i].ends = size.ends ? at : NULL;
        rows[i].values = (const float *)(at + size.ends);
        at += size.ends + size.values;
    }
    qsort_r(store->sorted, (size_t)store->count, sizeof(gs_stored_row *), by_place, store);
    return GS_OK;
}

gs_status gs_row_sorter_next(gs_row_sorter *store, const gs_stored_row *const **rows,
                             int64_t *count, gs_error *error) {
    while (store->next_row == store->count && store->next_part < store->parts)
        GS_TRY(read_part(store, store->next_part++, error));
    *rows = store->sorted + store->next_row;
    for (*count = 0; store->next_row < store->count &&
                     !by_meter(store, &(*rows)[0]->meter, &(*rows)[*count]->meter);
         ++*count)
        store->next_row++;
    return GS_OK;
}
