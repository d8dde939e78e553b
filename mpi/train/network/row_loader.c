#include "mpi/train/network/row_loader.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"

#include <string.h>

// Each end of a rank's rows may move this far, so that ranks get whole strata and so equal work.
enum { MOST_SHIFTED_BYTES = 12 << 20 };
enum { ROWS_AHEAD = 2 };

typedef struct {
    uint64_t key;
    float target;
    float values[];
} fetched_row;

// Positions count rows or micro-batches over all ranks.
typedef struct {
    gs_row_network *reader;
    gs_batching batching;
    int64_t total_rows, total_microbatches, strata, epoch_steps;
    gs_rows held;
    int64_t first_held;
    int64_t first_microbatch, end_microbatch; // this rank's
    char *fetched;                            // in order, the rows of those that it does not hold
    size_t fetched_size;
    int64_t *chosen, chosen_count; // this rank's, in the current step
} row_loader;

static int64_t stratum_start(const row_loader *self, int64_t stratum) {
    return gs_even_start(self->total_microbatches, self->strata, stratum);
}

// Each rank's first row, and then the end.
static int64_t *locate_rows(gs_pool *pool, gs_comm *comm, int64_t count) {
    int64_t *first = GS_NEW(pool, int64_t, comm->size + 1);
    gs_gather_each(comm, &count, sizeof count, first + 1);
    for (int rank = 0; rank < comm->size; rank++)
        first[rank + 1] += first[rank];
    return first;
}

// Each rank's first micro-batch, and then the end.
static int64_t *divide_microbatches(gs_pool *pool, const gs_comm *comm, const int64_t *first_rows,
                                    const row_loader *self) {
    const int64_t microbatch_rows = self->batching.microbatch_rows;
    const int64_t reach = MOST_SHIFTED_BYTES / (microbatch_rows * (int64_t)self->fetched_size);
    int64_t *first = GS_NEW(pool, int64_t, comm->size + 1);
    for (int rank = 0; rank < comm->size; rank++) {
        const int64_t held = first_rows[rank] / microbatch_rows;
        const int64_t even = stratum_start(self, gs_even_start(self->strata, comm->size, rank));
        first[rank] = gs_clamp(even, held - reach, held + reach);
    }
    first[comm->size] = self->total_microbatches;
    return first;
}

static float target_of(const gs_rows *rows, int64_t i) {
    return rows->table->target ? gs_row_target(rows, i) : 0;
}

static void fetch_rows(gs_pool *pool, gs_comm *comm, const int64_t *first_microbatches,
                       row_loader *self) {
    GS_SCRATCH(scratch);
    const gs_rows *rows = &self->held;
    const int64_t microbatch_rows = self->batching.microbatch_rows;
    const int64_t kept =
        gs_min(self->first_held + rows->count, self->end_microbatch * microbatch_rows) -
        gs_max(self->first_held, self->first_microbatch * microbatch_rows);
    const int64_t count = rows->count - gs_max(0, kept);
    if (!gs_any(comm, count > 0))
        return;
    char *leaving = gs_alloc(scratch, count, self->fetched_size);
    int *ranks = GS_NEW(scratch, int, count), rank = 0;
    for (int64_t i = 0, sent = 0; sent < count; i++) {
        while (self->first_held + i >= first_microbatches[rank + 1] * microbatch_rows)
            rank++;
        if (rank == comm->rank)
            continue;
        fetched_row *row = (fetched_row *)(leaving + sent * self->fetched_size);
        row->key = gs_row_key(rows, i);
        row->target = target_of(rows, i);
        memcpy(row->values, gs_row(rows, i), (size_t)rows->table->width * sizeof(float));
        ranks[sent++] = rank;
    }
    const gs_route route = gs_route_plan(scratch, comm, ranks, count);
    self->fetched = gs_route_deliver(pool, &route, leaving, self->fetched_size);
}

static void load_row(const row_loader *self, int64_t position) {
    const gs_rows *held = &self->held;
    const int64_t i = position - self->first_held, width = held->table->width;
    if (i >= 0 && i < held->count) {
        gs_prefetch(gs_row(held, gs_min(i + ROWS_AHEAD, held->count - 1)), width);
        gs_row_network_load(self->reader, gs_row(held, i), width, gs_row_key(held, i),
                            target_of(held, i));
        return;
    }
    const int64_t first = self->first_microbatch * self->batching.microbatch_rows;
    const int64_t held_before =
        i < 0 ? 0 : gs_clamp(self->first_held + held->count - first, 0, held->count);
    const fetched_row *row =
        (const fetched_row *)(self->fetched +
                              (position - first - held_before) * self->fetched_size);
    gs_row_network_load(self->reader, row->values, width, row->key, row->target);
}

// Walks 0 to `count` - 1 in a keyed order, by a stride that shares no factor with `count`.
static int64_t shuffled(uint64_t stream, int64_t count, int64_t i) {
    int64_t stride = gs_below(gs_draw(stream, 0), count);
    while (gs_common_divisor(count, stride) != 1)
        stride++;
    return (gs_below(gs_draw(stream, 1), count) + i * stride) % count;
}

static void choose_microbatches(void *loader, int64_t step) {
    row_loader *self = loader;
    const int64_t steps = self->epoch_steps;
    const uint64_t stream = gs_stream(self->batching.seed, "lane order", step / steps);
    self->chosen_count = 0;
    for (int64_t stratum = self->first_microbatch / steps;
         stratum < self->strata && stratum_start(self, stratum) < self->end_microbatch; stratum++) {
        const int64_t microbatch =
            stratum_start(self, stratum) + shuffled(gs_draw(stream, stratum), steps, step % steps);
        // A stratum that is one micro-batch short sits out one step.
        if (microbatch >= self->first_microbatch &&
            microbatch < gs_min(self->end_microbatch, stratum_start(self, stratum + 1)))
            self->chosen[self->chosen_count++] = microbatch;
    }
}

static bool load_microbatch(void *loader, int64_t step, int64_t index, gs_network *network) {
    (void)step;
    const row_loader *self = loader;
    if (index >= self->chosen_count)
        return false;
    const int64_t first = self->chosen[index] * self->batching.microbatch_rows;
    network->microbatch.rows = 0;
    for (int64_t i = first; i < gs_min(self->total_rows, first + self->batching.microbatch_rows);
         i++)
        load_row(self, i);
    return true;
}

gs_row_loader gs_row_loader_create(gs_pool *pool, gs_comm *comm, gs_row_network *reader,
                                   const gs_rows *rows, gs_batching batching) {
    row_loader *self = GS_NEW(pool, row_loader, 1);
    const int64_t *first_rows = locate_rows(pool, comm, rows->count);
    *self = (row_loader){.reader = reader,
                         .batching = batching,
                         .total_rows = first_rows[comm->size],
                         .held = *rows,
                         .first_held = first_rows[comm->rank]};
    self->total_microbatches = gs_ceil_div(self->total_rows, batching.microbatch_rows);
    self->strata = gs_clamp(self->total_microbatches, 1, batching.microbatches);
    self->epoch_steps = gs_max(1, gs_ceil_div(self->total_microbatches, self->strata));
    self->fetched_size =
        sizeof(fetched_row) + gs_ceil_div(rows->table->width, 2) * sizeof(uint64_t);
    const int64_t *first_microbatches = divide_microbatches(pool, comm, first_rows, self);
    self->first_microbatch = first_microbatches[comm->rank];
    self->end_microbatch = first_microbatches[comm->rank + 1];
    self->chosen =
        GS_NEW(pool, int64_t, gs_min(self->strata, self->end_microbatch - self->first_microbatch));
    fetch_rows(pool, comm, first_microbatches, self);
    return (gs_row_loader){{self, load_microbatch, choose_microbatches}, self->epoch_steps};
}
