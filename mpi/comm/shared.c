// Each node has one copy of the table in shared memory. Every rank writes its own items there, and
// the nodes' first ranks then exchange the rest. If the table is small, or shared memory has no
// room, each rank gathers a private copy.
#include "mpi/comm/shared.h"

#include "mpi/comm/calls.h"
#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"

#include <string.h>

// A rank's items within the whole table.
typedef struct {
    int first, count;
} span;

// Each rank has written its own span of its table, and receives the others.
static void gather_spans(gs_comm *comm, span own, char *table, size_t item_size) {
    GS_SCRATCH(scratch);
    int *firsts = GS_NEW(scratch, int, comm->size), *counts = GS_NEW(scratch, int, comm->size);
    gs_gather_each(comm, &own.first, sizeof(int), firsts);
    gs_gather_each(comm, &own.count, sizeof(int), counts);
    GS_COMMUNICATING(comm);
    GS_ITEM_TYPE(item, item_size);
    gs_count_collective(comm, own.count * (int64_t)item_size);
    MPI_Allgatherv(MPI_IN_PLACE, 0, item, table, counts, firsts, item, comm->handle);
}

// The nodes' first ranks exchange what their ranks wrote. A node's ranks need not be consecutive,
// so round r carries the span of every node's rank r.
static void gather_between_nodes(gs_comm *comm, gs_comm *node, span own, char *table,
                                 size_t item_size) {
    GS_SCRATCH(scratch);
    const int64_t rounds = gs_largest(comm, node->size);
    span *spans = GS_NEW(scratch, span, rounds);
    gs_gather_each(node, &own, sizeof own, spans);
    gs_comm *leaders = gs_comm_split(scratch, comm, node->rank == 0);
    for (int64_t round = 0; node->rank == 0 && round < rounds; round++)
        gather_spans(leaders, spans[round], table, item_size);
}

static void *fill_shared_table(gs_comm *comm, gs_comm *node, void *items, span own,
                               size_t item_size, char *table) {
    GS_COMMUNICATING(comm);
    memcpy(table + own.first * item_size, items, own.count * item_size);
    gs_release(items);
    gs_node_publish(node);
    gather_between_nodes(comm, node, own, table, item_size);
    gs_node_publish(node);
    return table;
}

const void *gs_share_all(gs_pool *pool, gs_comm *comm, void *items, int64_t count, size_t item_size,
                         int64_t *total) {
    *total = gs_total(comm, count);
    if (comm->size == 1)
        return items;
    const int64_t bytes = gs_mpi_count(*total) * (int64_t)item_size;
    gs_comm *node = bytes >= GS_LEAST_SHARED_BYTES ? gs_comm_of_node(pool, comm) : NULL;
    const span own = {(int)gs_total_before(comm, count), (int)count};
    char *shared = node && gs_any(comm, node->size > 1) ? gs_node_memory(pool, node, bytes) : NULL;
    if (node && !gs_any(comm, !shared) && shared)
        return fill_shared_table(comm, node, items, own, item_size, shared);
    // Unlike a new block, a grown one is not cleared first.
    char *table = gs_resize(pool, items, *total, item_size);
    memmove(table + own.first * item_size, table, own.count * item_size);
    gather_spans(comm, own, table, item_size);
    return table;
}
