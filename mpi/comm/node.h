// Ranks that share a machine. All functions are collective.
#pragma once

#include "mpi/comm/comm.h"

// The ranks of this rank's node. The pool frees the result, so those ranks must destroy it
// together.
gs_comm *gs_comm_of_node(gs_pool *pool, gs_comm *comm);

// Zeroed memory that all ranks of a node see, until the pool goes. Null on all of them if there is
// no room, as in a container that allows 64 MB.
void *gs_node_memory(gs_pool *pool, gs_comm *node, int64_t bytes);
// A barrier after which each rank sees what the others wrote to such memory before it.
void gs_node_publish(gs_comm *node);

// A barrier for long waits. It sleeps where MPI would spin, and so leaves the core to others.
void gs_sleeping_barrier(gs_comm *comm);
