#include "mpi/comm/exchange.h"

#include "mpi/comm/calls.h"
#include "mpi/comm/topology.h"

#include <string.h>

static int *starts_of(gs_pool *pool, const int *counts, int ranks, int64_t *total) {
    int *starts = GS_NEW(pool, int, ranks);
    *total = 0;
    for (int rank = 0; rank < ranks; rank++) {
        starts[rank] = (int)*total;
        *total = gs_mpi_count(*total + counts[rank]);
    }
    return starts;
}

void gs_gather_each(gs_comm *comm, const void *item, size_t item_size, void *all) {
    GS_COMMUNICATING(comm);
    gs_count_collective(comm, (int64_t)item_size);
    MPI_Allgather(item, (int)item_size, MPI_BYTE, all, (int)item_size, MPI_BYTE, comm->handle);
}

void *gs_gather_all(gs_pool *pool, gs_comm *comm, const void *items, int64_t count,
                    size_t item_size, int64_t *total) {
    GS_SCRATCH(scratch);
    const int own = gs_mpi_count(count);
    int *counts = GS_NEW(scratch, int, comm->size);
    gs_gather_each(comm, &own, sizeof own, counts);
    const int *starts = starts_of(scratch, counts, comm->size, total);
    void *all = gs_alloc_unset(pool, *total, item_size);
    GS_COMMUNICATING(comm);
    GS_ITEM_TYPE(type, item_size);
    gs_count_collective(comm, count * (int64_t)item_size);
    MPI_Allgatherv(items, own, type, all, counts, starts, type, comm->handle);
    return all;
}

gs_route gs_route_plan(gs_pool *pool, gs_comm *comm, const int *rank_of_item, int64_t count) {
    gs_route route = {.comm = comm,
                      .slot = GS_NEW(pool, int64_t, gs_mpi_count(count)),
                      .send_counts = GS_NEW(pool, int, comm->size),
                      .receive_counts = GS_NEW(pool, int, comm->size)};
    for (int64_t i = 0; i < count; i++)
        route.slot[i] = route.send_counts[rank_of_item[i]]++;
    route.send_starts = starts_of(pool, route.send_counts, comm->size, &route.sent);
    for (int64_t i = 0; i < count; i++)
        route.slot[i] += route.send_starts[rank_of_item[i]];
    GS_COMMUNICATING(comm);
    gs_count_collective(comm, (comm->size - 1) * (int64_t)sizeof(int));
    MPI_Alltoall(route.send_counts, 1, MPI_INT, route.receive_counts, 1, MPI_INT, comm->handle);
    route.receive_starts = starts_of(pool, route.receive_counts, comm->size, &route.received);
    return route;
}

static void all_to_all(gs_comm *comm, const void *from, const int *from_counts,
                       const int *from_starts, void *to, const int *to_counts, const int *to_starts,
                       size_t item_size) {
    GS_COMMUNICATING(comm);
    GS_ITEM_TYPE(type, item_size);
    const int64_t all = from_starts[comm->size - 1] + (int64_t)from_counts[comm->size - 1];
    gs_count_collective(comm, (all - from_counts[comm->rank]) * (int64_t)item_size);
    MPI_Alltoallv(from, from_counts, from_starts, type, to, to_counts, to_starts, type,
                  comm->handle);
}

void gs_route_send(const gs_route *route, const void *items, size_t item_size, void *arrivals) {
    if (!item_size)
        return;
    GS_SCRATCH(scratch);
    const bool alone = route->comm->size == 1;
    char *sorted = alone ? arrivals : gs_alloc_unset(scratch, route->sent, item_size);
    for (int64_t i = 0; i < route->sent; i++)
        memcpy(sorted + route->slot[i] * item_size, (const char *)items + i * item_size, item_size);
    if (!alone)
        all_to_all(route->comm, sorted, route->send_counts, route->send_starts, arrivals,
                   route->receive_counts, route->receive_starts, item_size);
}

void *gs_route_deliver(gs_pool *pool, const gs_route *route, const void *items, size_t item_size) {
    void *arrivals = gs_alloc_unset(pool, route->received, item_size);
    gs_route_send(route, items, item_size, arrivals);
    return arrivals;
}

void gs_route_answer(const gs_route *route, const void *answers, size_t answer_size,
                     void *results) {
    GS_SCRATCH(scratch);
    char *sorted = gs_alloc_unset(scratch, route->sent, answer_size);
    all_to_all(route->comm, answers, route->receive_counts, route->receive_starts, sorted,
               route->send_counts, route->send_starts, answer_size);
    for (int64_t i = 0; i < route->sent; i++)
        memcpy((char *)results + i * answer_size, sorted + route->slot[i] * answer_size,
               answer_size);
}

void *gs_deliver_by_node(gs_pool *pool, gs_comm *comm, const int *turn_of_item, const void *items,
                         int64_t count, size_t item_size, int64_t *received) {
    GS_SCRATCH(scratch);
    const gs_topology *topology = gs_topology_of(comm);
    const bool two_hops = topology->is_even && topology->nodes > 1;
    int *next = GS_NEW(scratch, int, count);
    for (int64_t i = 0; i < count; i++)
        next[i] = two_hops ? turn_of_item[i] / topology->nodes : topology->in_turn[turn_of_item[i]];
    gs_route route = gs_route_plan(scratch, two_hops ? topology->node : comm, next, count);
    if (two_hops) {
        items = gs_route_deliver(scratch, &route, items, item_size);
        next = gs_route_deliver(scratch, &route, turn_of_item, sizeof *next);
        for (int64_t i = 0; i < route.received; i++)
            next[i] %= topology->nodes;
        route = gs_route_plan(scratch, topology->across, next, route.received);
    }
    *received = route.received;
    return gs_route_deliver(pool, &route, items, item_size);
}
