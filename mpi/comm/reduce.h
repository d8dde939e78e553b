// A reduction for a search that is divided among the ranks.
#pragma once

#include "mpi/comm/comm.h"

// Collective. Each item starts with an int64_t key. Replaces item i by whichever rank's item i has
// the largest key. Items with equal keys must be identical, since MPI may combine them in any
// order.
void gs_keep_largest(gs_comm *comm, void *items, int count, size_t item_size);
