// Ranks that share a machine. Both functions are collective.
#pragma once

#include "mpi/comm/comm.h"

// The ranks of this rank's node. The pool frees the result, so those ranks must destroy it
// together.
gs_comm *gs_comm_of_node(gs_pool *pool, gs_comm *comm);

// A barrier for long waits. It sleeps where MPI would spin, and so leaves the core to others.
void gs_sleeping_barrier(gs_comm *comm);
