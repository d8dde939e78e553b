#include "mpi/comm/node.h"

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

void gs_sleeping_barrier(gs_comm *comm) {
    MPI_Request barrier;
    MPI_Ibarrier(comm->handle, &barrier);
    for (int passed = 0; !passed;) {
        usleep(NAP_MICROSECONDS);
        MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
    }
}
