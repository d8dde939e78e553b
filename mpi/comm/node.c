#include "mpi/comm/node.h"

#include "mpi/comm/calls.h"
#include "src/base/numeric.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NAP_MICROSECONDS = 5000 };

gs_comm *gs_comm_of_node(gs_pool *pool, gs_comm *comm) {
    MPI_Comm node;
    int first_rank = comm->rank;
    MPI_Comm_split_type(comm->handle, MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL, &node);
    MPI_Bcast(&first_rank, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    return gs_comm_split(pool, comm, first_rank);
}

typedef struct {
    void *start;
    size_t bytes;
} mapping;

static void unmap(void *resource) {
    const mapping *mapped = resource;
    munmap(mapped->start, mapped->bytes);
}

// MPI's shared windows end the job where they do not fit, or where a site has chosen UCX for
// windows. A file's space can be asked for, and it has a name only while the ranks open it.
void *gs_node_memory(gs_pool *pool, gs_comm *node, int64_t bytes) {
    GS_SCRATCH(scratch);
    char name[] = "/dev/shm/gridsift-XXXXXX";
    const int made = node->rank ? -1 : gs_pool_own_descriptor(scratch, mkostemp(name, O_CLOEXEC));
    gs_broadcast(node, name, sizeof name, 0);
    const int file = gs_pool_own_descriptor(scratch, open(name, O_RDWR | O_CLOEXEC | O_NOFOLLOW));
    gs_barrier(node);
    if (made >= 0)
        unlink(name);
    // Each rank asks for its share, which puts those pages near its core.
    const int64_t start = gs_even_start(bytes, node->size, node->rank);
    const bool has_room = posix_fallocate(file, start, gs_ceil_div(bytes, node->size)) == 0;
    const mapping mapped = {mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
                            (size_t)bytes};
    const bool failed = gs_any(node, !has_room || mapped.start == MAP_FAILED);
    if (mapped.start != MAP_FAILED)
        gs_pool_defer(failed ? scratch : pool, unmap, gs_copy(pool, &mapped, 1, sizeof mapped));
    return failed ? NULL : mapped.start;
}

void gs_node_publish(gs_comm *node) {
    GS_COMMUNICATING(node->whole);
    atomic_thread_fence(memory_order_seq_cst);
    gs_barrier(node);
    atomic_thread_fence(memory_order_seq_cst);
}

void gs_sleeping_barrier(gs_comm *comm) {
    MPI_Request barrier;
    MPI_Ibarrier(comm->handle, &barrier);
    for (int passed = 0; !passed;) {
        usleep(NAP_MICROSECONDS);
        MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
    }
}
