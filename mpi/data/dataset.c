#include "mpi/data/dataset.h"

#include "mpi/comm/exchange.h"
#include "mpi/data/repeated_meters.h"
#include "src/base/numeric.h"
#include "src/base/order.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gs_pool *pool;
    int64_t width, capacity;
    gs_meter *meters;
    float *values;
} row_buffer;

typedef struct {
    row_buffer rows;
    int64_t count;
} growing;

typedef struct {
    const gs_dataset *data;
    row_buffer rows;
    int64_t served;
} serving;

static size_t row_bytes(int64_t width) {
    return (size_t)width * sizeof(float);
}

// These are a job's largest arrays, and ulimit counts unused room too, so they grow in small steps.
static void reserve_rows(row_buffer *rows, int64_t count) {
    if (rows->meters && count <= rows->capacity)
        return;
    rows->capacity = count + count / 8;
    rows->meters = gs_resize(rows->pool, rows->meters, rows->capacity, sizeof(gs_meter));
    rows->values = gs_resize(rows->pool, rows->values, rows->capacity, row_bytes(rows->width));
}

static gs_status move_to_owners(gs_job *job, void *self, gs_block *block) {
    if (job->comm->size == 1)
        return GS_OK;
    GS_SCRATCH(scratch);
    row_buffer *arrivals = self;
    int *owners = GS_NEW(scratch, int, block->count);
    for (int64_t i = 0; i < block->count; i++)
        owners[i] = gs_owner(job->comm, block->meters[i].group);
    const gs_route route = gs_route_plan(scratch, job->comm, owners, block->count);
    reserve_rows(arrivals, route.received);
    gs_route_send(&route, block->meters, sizeof(gs_meter), arrivals->meters);
    gs_route_send(&route, block->values, row_bytes(arrivals->width), arrivals->values);
    *block = (gs_block){route.received, arrivals->meters, arrivals->values, block->last};
    return GS_OK;
}

gs_source gs_source_to_owners(gs_pool *pool, const gs_source *source) {
    row_buffer *arrivals = GS_NEW(pool, row_buffer, 1);
    *arrivals = (row_buffer){.pool = pool, .width = source->width};
    return gs_source_filter(pool, source, move_to_owners, arrivals);
}

static gs_status append_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    growing *all = self;
    reserve_rows(&all->rows, all->count + block->count);
    if (block->count) {
        memcpy(all->rows.meters + all->count, block->meters, block->count * sizeof(gs_meter));
        memcpy(all->rows.values + all->count * all->rows.width, block->values,
               block->count * row_bytes(all->rows.width));
    }
    all->count += block->count;
    return GS_OK;
}

static int by_id(const void *left, const void *right, void *meters) {
    const gs_meter *a = (const gs_meter *)meters + ((const gs_keyed *)left)->index;
    const gs_meter *b = (const gs_meter *)meters + ((const gs_keyed *)right)->index;
    const int order = strcmp(a->id, b->id);
    return order ? order : GS_ORDER(a->origin, b->origin);
}

static gs_keyed *canonical_order(gs_pool *pool, const gs_dataset *data) {
    gs_keyed *order = GS_NEW(pool, gs_keyed, data->count);
    for (int64_t i = 0; i < data->count; i++)
        order[i] = (gs_keyed){data->meters[i].group, i};
    gs_sort_keyed(order, data->count);
    for (int64_t first = 0, ties; first < data->count; first += ties) {
        ties = gs_count_ties(order + first, data->count - first);
        qsort_r(order + first, (size_t)ties, sizeof *order, by_id, data->meters);
    }
    return order;
}

static void move_row(gs_dataset *data, int64_t to, int64_t from) {
    data->meters[to] = data->meters[from];
    memmove(data->values + to * data->width, data->values + from * data->width,
            row_bytes(data->width));
}

// Follows each cycle of the permutation through one spare row, since a copy would double memory.
static void sort_in_place(gs_dataset *data) {
    GS_SCRATCH(scratch);
    gs_keyed *order = canonical_order(scratch, data);
    const int64_t spare = data->count;
    for (int64_t start = 0; start < data->count; start++) {
        if (order[start].index == start)
            continue;
        move_row(data, spare, start);
        for (int64_t to = start, from = -1; from != start; to = from) {
            from = order[to].index;
            move_row(data, to, from == start ? spare : from);
            order[to].index = to;
        }
    }
}

static gs_status drop_repeats(const gs_source *source, gs_dataset *data, gs_error *error) {
    int64_t kept = 0;
    for (int64_t i = 0; i < data->count; i++) {
        const gs_meter *meter = &data->meters[i], *previous = kept ? &data->meters[kept - 1] : NULL;
        if (previous && !strcmp(previous->id, meter->id)) {
            GS_TRY(gs_check_repeat(source, previous, meter, error));
        } else if (kept++ != i) {
            move_row(data, kept - 1, i);
        }
    }
    data->count = kept;
    return GS_OK;
}

gs_status gs_dataset_gather(gs_job *job, gs_pool *pool, const gs_source *owned, gs_dataset *data) {
    GS_TIMED(job, GS_PHASE_READ);
    growing all = {.rows = {.pool = pool, .width = owned->width}};
    GS_TRY(gs_source_scan(job, owned, append_block, &all));
    *data = (gs_dataset){
        .calendar = owned->calendar,
        .width = owned->width,
        .count = all.count,
        .meters = gs_resize(pool, all.rows.meters, all.count + 1, sizeof(gs_meter)),
        .values = gs_resize(pool, all.rows.values, all.count + 1, row_bytes(owned->width))};
    sort_in_place(data);
    GS_TRY(gs_job_agree(job, drop_repeats(owned, data, &job->error)));
    data->first = gs_total_before(job->comm, data->count);
    data->total = gs_total(job->comm, data->count);
    return gs_report_repeats(job, owned, gs_total(job->comm, all.count), data->total);
}

gs_status gs_dataset_collect(gs_job *job, gs_pool *pool, const gs_source *source,
                             gs_dataset *data) {
    GS_SCRATCH(scratch);
    const gs_source owned = gs_source_to_owners(scratch, source);
    return gs_dataset_gather(job, pool, &owned, data);
}

static gs_status serve_block(gs_job *job, void *self, gs_block *block) {
    serving *server = self;
    const gs_dataset *data = server->data;
    const int64_t first = server->served;
    gs_block stored = {gs_min(data->count - first, gs_block_rows(data->width)),
                       data->meters + first, data->values + first * data->width, false};
    growing copy = {server->rows, 0};
    GS_TRY(append_block(job, &copy, &stored));
    server->rows = copy.rows;
    server->served += copy.count;
    *block =
        (gs_block){copy.count, copy.rows.meters, copy.rows.values, server->served == data->count};
    return GS_OK;
}

static gs_status rewind_server(gs_job *job, void *self) {
    (void)job;
    ((serving *)self)->served = 0;
    return GS_OK;
}

gs_source gs_dataset_source(gs_pool *pool, const gs_dataset *data, const char *name) {
    serving *server = GS_NEW(pool, serving, 1);
    *server = (serving){data, {.pool = pool, .width = data->width}, 0};
    return (gs_source){.calendar = data->calendar,
                       .width = data->width,
                       .name = name,
                       .expected_rows = data->total,
                       .self = server,
                       .next = serve_block,
                       .rewind = rewind_server};
}

gs_table gs_dataset_table(gs_pool *pool, const gs_dataset *data) {
    uint64_t *key = GS_NEW(pool, uint64_t, data->count);
    uint64_t *group = GS_NEW(pool, uint64_t, data->count);
    float *target = GS_NEW(pool, float, data->count);
    for (int64_t i = 0; i < data->count; i++) {
        key[i] = data->meters[i].key;
        group[i] = data->meters[i].group;
        target[i] = data->meters[i].label == GS_THIEF;
    }
    return (gs_table){data->count, data->width, data->values, &data->calendar, key, group, target};
}
