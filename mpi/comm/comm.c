#include "mpi/comm/comm.h"

#include "mpi/comm/abort.h"
#include "mpi/comm/calls.h"
#include "mpi/comm/launcher.h"
#include "mpi/comm/topology.h"
#include "src/base/numeric.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

// Longer arrays are better reduced by all of a node's ranks at once than by its first.
enum { MOST_BYTES_BY_NODE = 256 << 10 };

int gs_mpi_count(int64_t count) {
    if (count > INT_MAX)
        gs_abort("a rank has to move %" PRId64 " items at once, more than MPI can count; "
                 "use more ranks",
                 count);
    return (int)count;
}

void gs_count_bytes(gs_comm *comm, int64_t bytes) {
    for (; comm; comm = comm->whole)
        comm->bytes_sent += bytes;
}

void gs_count_collective(gs_comm *comm, int64_t bytes) {
    if (comm->size == 1)
        return;
    gs_count_bytes(comm, bytes);
    for (; comm; comm = comm->whole)
        comm->collectives++;
}

static gs_comm describe(gs_pool *pool, MPI_Comm handle) {
    gs_comm comm = {.handle = handle, .pool = gs_pool_create(pool)};
    MPI_Comm_rank(handle, &comm.rank);
    MPI_Comm_size(handle, &comm.size);
    return comm;
}

gs_comm gs_comm_start(int *argc, char ***argv) {
    GS_SCRATCH(scratch);
    gs_prepare_mpi_environment(scratch);
    MPI_Init(argc, argv);
    return describe(NULL, MPI_COMM_WORLD);
}

void gs_comm_release(gs_comm *world) {
    gs_pool_destroy(world->pool);
    *world = (gs_comm){.handle = world->handle, .rank = world->rank, .size = world->size};
}

static bool is_finished(void) {
    int finished;
    MPI_Finalized(&finished);
    return finished;
}

void gs_comm_finish(void) {
    if (!is_finished())
        MPI_Finalize();
}

static void free_comm(void *comm) {
    if (!is_finished())
        MPI_Comm_free(&((gs_comm *)comm)->handle);
}

static gs_comm *split_handle(gs_pool *pool, MPI_Comm whole, int color, int key) {
    MPI_Comm handle;
    MPI_Comm_split(whole, color, key, &handle);
    gs_comm *part = GS_NEW(pool, gs_comm, 1);
    *part = describe(pool, handle);
    gs_pool_defer(pool, free_comm, part);
    return part;
}

gs_comm *gs_comm_split_in_order(gs_pool *pool, gs_comm *comm, int color, int key) {
    gs_count_collective(comm, sizeof color);
    gs_comm *part = split_handle(pool, comm->handle, color, key);
    part->whole = comm;
    return part;
}

gs_comm *gs_comm_split(gs_pool *pool, gs_comm *comm, int color) {
    return gs_comm_split_in_order(pool, comm, color, 0);
}

gs_comm *gs_comm_of_host(gs_pool *pool, const int *fortran_handle, bool world) {
    int started;
    MPI_Initialized(&started);
    if (is_finished() || (!started && fortran_handle))
        return NULL;
    if (!started) {
        GS_SCRATCH(scratch);
        if (gs_find_launcher().kind == GS_ALONE)
            gs_remove_later_variables(scratch);
        gs_comm_start(NULL, NULL);
        atexit(gs_comm_finish);
    }
    MPI_Comm given = fortran_handle ? MPI_Comm_f2c(*fortran_handle)
                     : world        ? MPI_COMM_WORLD
                                    : MPI_COMM_SELF;
    if (given == MPI_COMM_NULL)
        return NULL;
    gs_comm *own = split_handle(pool, given, 0, 0);
    // No MPI call here is checked, so none may return an error as the host's might.
    MPI_Comm_set_errhandler(own->handle, MPI_ERRORS_ARE_FATAL);
    return own;
}

double gs_now(void) {
    return MPI_Wtime();
}

void gs_barrier(gs_comm *comm) {
    GS_COMMUNICATING(comm);
    gs_count_collective(comm, 0);
    MPI_Barrier(comm->handle);
}

void gs_broadcast(gs_comm *comm, void *bytes, int64_t size, int root) {
    GS_COMMUNICATING(comm);
    gs_count_collective(comm, comm->rank == root ? size : 0);
    for (int64_t done = 0; done < size; done += GS_MOST_BYTES_A_CALL)
        MPI_Bcast((char *)bytes + done, (int)gs_min(size - done, GS_MOST_BYTES_A_CALL), MPI_BYTE,
                  root, comm->handle);
}

void gs_pass(gs_comm *comm, void *bytes, int64_t size, int from, int to) {
    GS_COMMUNICATING(comm);
    gs_count_bytes(comm, comm->rank == from && from != to ? size : 0);
    for (int64_t done = 0; done < size && from != to; done += GS_MOST_BYTES_A_CALL) {
        const int part = (int)gs_min(size - done, GS_MOST_BYTES_A_CALL);
        if (comm->rank == from)
            MPI_Send((char *)bytes + done, part, MPI_BYTE, to, 0, comm->handle);
        if (comm->rank == to)
            MPI_Recv((char *)bytes + done, part, MPI_BYTE, from, 0, comm->handle,
                     MPI_STATUS_IGNORE);
    }
}

// Only one rank of each node then uses the network.
static void reduce_by_node(const gs_topology *topology, void *values, int count, MPI_Datatype type,
                           MPI_Op op) {
    const gs_comm *node = topology->node;
    MPI_Reduce(node->rank ? values : MPI_IN_PLACE, node->rank ? NULL : values, count, type, op, 0,
               node->handle);
    if (node->rank == 0)
        MPI_Allreduce(MPI_IN_PLACE, values, count, type, op, topology->across->handle);
    MPI_Bcast(values, count, type, 0, node->handle);
}

void gs_reduce_all(gs_comm *comm, void *values, int64_t count, MPI_Datatype type, MPI_Op op) {
    if (comm->size == 1)
        return;
    GS_COMMUNICATING(comm);
    int item_size;
    MPI_Type_size(type, &item_size);
    gs_count_collective(comm, count * item_size);
    const gs_topology *topology = comm->topology;
    if (topology && topology->nodes > 1 && topology->nodes < comm->size && count &&
        count * item_size <= MOST_BYTES_BY_NODE) {
        reduce_by_node(topology, values, (int)count, type, op);
        return;
    }
    const int64_t most = GS_MOST_BYTES_A_CALL / item_size;
    for (int64_t done = 0; done < count; done += most)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * item_size,
                      (int)gs_min(count - done, most), type, op, comm->handle);
}

void gs_sum_i32(gs_comm *comm, int32_t *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_INT32_T, MPI_SUM);
}

void gs_sum_i64(gs_comm *comm, int64_t *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_INT64_T, MPI_SUM);
}

void gs_sum_u64(gs_comm *comm, uint64_t *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_UINT64_T, MPI_SUM);
}

void gs_sum_exact(gs_comm *comm, gs_exact *sums, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        gs_exact_carry(&sums[i]);
    const int64_t members = (int64_t)(sizeof *sums / sizeof(int64_t));
    gs_reduce_all(comm, sums, count * members, MPI_INT64_T, MPI_SUM);
}

void gs_min_i64(gs_comm *comm, int64_t *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_INT64_T, MPI_MIN);
}

void gs_max_i64(gs_comm *comm, int64_t *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_INT64_T, MPI_MAX);
}

void gs_min_f64(gs_comm *comm, double *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_DOUBLE, MPI_MIN);
}

void gs_max_f64(gs_comm *comm, double *values, int64_t count) {
    gs_reduce_all(comm, values, count, MPI_DOUBLE, MPI_MAX);
}

void gs_sum_before(gs_comm *comm, int64_t *values, int64_t count) {
    GS_COMMUNICATING(comm);
    gs_count_collective(comm, count * (int64_t)sizeof *values);
    for (int64_t done = 0, most = GS_MOST_BYTES_A_CALL / 8; done < count; done += most)
        MPI_Exscan(MPI_IN_PLACE, values + done, (int)gs_min(count - done, most), MPI_INT64_T,
                   MPI_SUM, comm->handle);
    for (int64_t i = 0; comm->rank == 0 && i < count; i++)
        values[i] = 0;
}

int64_t gs_total(gs_comm *comm, int64_t value) {
    gs_sum_i64(comm, &value, 1);
    return value;
}

int64_t gs_largest(gs_comm *comm, int64_t value) {
    gs_max_i64(comm, &value, 1);
    return value;
}

int64_t gs_total_before(gs_comm *comm, int64_t value) {
    gs_sum_before(comm, &value, 1);
    return value;
}

bool gs_any(gs_comm *comm, bool condition) {
    return gs_largest(comm, condition);
}

gs_status gs_agree(gs_comm *comm, gs_status status, gs_error *error) {
    int64_t first_failed = status == GS_OK ? comm->size : comm->rank;
    gs_min_i64(comm, &first_failed, 1);
    if (first_failed == comm->size)
        return GS_OK;
    gs_broadcast(comm, &status, sizeof status, (int)first_failed);
    gs_broadcast(comm, error, sizeof *error, (int)first_failed);
    return status;
}
