// gs_sort is a sample sort. Each rank sorts its items and contributes an evenly spaced sample of
// them. The quantiles of all samples divide the order into one range for each rank. Every item is
// sent to the rank of its range, which sorts what it receives.
#include "mpi/stats/sort.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"

#include <string.h>

enum { SAMPLES_PER_RANK = 64 };

// Returns evenly spaced items of every rank, sorted. A rank with more items gives more of them.
static char *sample_splitters(gs_pool *pool, gs_comm *comm, const char *sorted, int64_t count,
                              size_t item_size, gs_order order, int64_t *total) {
    const int64_t stride = gs_max(1, gs_total(comm, count) / comm->size / SAMPLES_PER_RANK);
    // Each rank starts at another offset. Otherwise similar ranks would all give the same
    // quantiles.
    const int64_t start = gs_below(gs_draw(0, comm->rank), stride);
    char *own = gs_alloc(pool, count / stride + 1, item_size);
    int64_t taken = 0;
    for (int64_t i = start; i < count; i += stride)
        memcpy(own + taken++ * item_size, sorted + i * item_size, item_size);
    char *all = gs_gather_all(pool, comm, own, taken, item_size, total);
    gs_sort_by(all, *total, item_size, order);
    return all;
}

void *gs_sort(gs_pool *pool, gs_comm *comm, void *items, int64_t count, size_t item_size,
              gs_order order, int64_t *sorted_count) {
    GS_SCRATCH(scratch);
    gs_sort_by(items, count, item_size, order);
    if (comm->size == 1)
        return gs_copy(pool, items, *sorted_count = count, item_size);
    int64_t sampled;
    const char *samples = sample_splitters(scratch, comm, items, count, item_size, order, &sampled);
    int *ranks = GS_NEW(scratch, int, count), rank = 0;
    for (int64_t i = 0; i < count; i++) {
        while (rank + 1 < comm->size &&
               gs_compare_by(order, (char *)items + i * item_size,
                             samples + gs_even_start(sampled, comm->size, rank + 1) * item_size) >=
                   0)
            rank++;
        ranks[i] = rank;
    }
    const gs_route route = gs_route_plan(scratch, comm, ranks, count);
    *sorted_count = route.received;
    void *sorted = gs_route_deliver(pool, &route, items, item_size);
    gs_sort_by(sorted, route.received, item_size, order);
    return sorted;
}

void gs_hash_positions(gs_comm *comm, const uint64_t *hashes, int64_t count, int64_t *positions) {
    GS_SCRATCH(scratch);
    int *owners = GS_NEW(scratch, int, count);
    for (int64_t i = 0; i < count; i++)
        owners[i] = gs_owner(comm, hashes[i]);
    const gs_route route = gs_route_plan(scratch, comm, owners, count);
    uint64_t *arrivals = gs_route_deliver(scratch, &route, hashes, sizeof *hashes);
    gs_keyed *order = GS_NEW(scratch, gs_keyed, route.received);
    for (int64_t i = 0; i < route.received; i++)
        order[i] = (gs_keyed){arrivals[i], i};
    gs_sort_keyed(order, route.received);
    const int64_t first = gs_total_before(comm, route.received);
    int64_t *answers = GS_NEW(scratch, int64_t, route.received);
    for (int64_t i = 0; i < route.received; i++)
        answers[order[i].index] = first + i;
    gs_route_answer(&route, answers, sizeof *answers, positions);
}
