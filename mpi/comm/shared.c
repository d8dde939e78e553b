// The first rank of each node allocates an MPI shared-memory window for the whole table. Every rank
// writes its own items there, and the nodes' first ranks then exchange the rest. If the table is
// small, or a window would not fit, each rank gathers a private copy.
#include "mpi/comm/shared.h"

#include "mpi/comm/calls.h"
#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"

#include <string.h>
#include <sys/statvfs.h>

// A rank's items within the whole table.
typedef struct {
    int first, count;
} span;

// Containers often allow 64 MB, and Open MPI aborts or hangs on a window that does not fit.
static bool window_fits(int64_t bytes) {
    struct statvfs space;
    return statvfs("/dev/shm", &space) == 0 &&
           (double)space.f_bavail * (double)space.f_frsize > 1.25 * (double)bytes;
}

static void free_window(void *window) {
    MPI_Win_free(window);
}

static char *open_window(gs_pool *pool, const gs_comm *node, int64_t bytes, MPI_Win *window) {
    char *table;
    MPI_Aint size;
    int unit;
    MPI_Win_allocate_shared(node->rank == 0 ? bytes : 0, 1, MPI_INFO_NULL, node->handle, &table,
                            window);
    gs_pool_defer(pool, free_window, window);
    MPI_Win_shared_query(*window, 0, &size, &unit, &table);
    MPI_Win_fence(0, *window);
    return table;
}

// A fence orders a rank's own loads and stores, but need not wait for the other ranks.
static void publish_stores(gs_comm *node, MPI_Win window) {
    MPI_Win_fence(0, window);
    gs_barrier(node);
    MPI_Win_fence(0, window);
}

// Each rank has written its own span of its table, and receives the others.
static void gather_spans(gs_comm *comm, span own, char *table, size_t item_size) {
    GS_SCRATCH(scratch);
    int *firsts = GS_NEW(scratch, int, comm->size), *counts = GS_NEW(scratch, int, comm->size);
    gs_gather_each(comm, &own.first, sizeof(int), firsts);
    gs_gather_each(comm, &own.count, sizeof(int), counts);
    GS_COMMUNICATING(comm);
    GS_ITEM_TYPE(item, item_size);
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

static void *share_in_window(gs_pool *pool, gs_comm *comm, gs_comm *node, void *items, span own,
                             size_t item_size, int64_t bytes) {
    GS_COMMUNICATING(comm);
    MPI_Win *window = GS_NEW(pool, MPI_Win, 1);
    char *table = open_window(pool, node, bytes, window);
    memcpy(table + own.first * item_size, items, own.count * item_size);
    gs_release(items);
    publish_stores(node, *window);
    gather_between_nodes(comm, node, own, table, item_size);
    publish_stores(node, *window);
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
    if (node && gs_any(comm, node->size > 1) && !gs_any(comm, !window_fits(bytes)))
        return share_in_window(pool, comm, node, items, own, item_size, bytes);
    // Unlike a new block, a grown one is not cleared first.
    char *table = gs_resize(pool, items, *total, item_size);
    memmove(table + own.first * item_size, table, own.count * item_size);
    gather_spans(comm, own, table, item_size);
    return table;
}
