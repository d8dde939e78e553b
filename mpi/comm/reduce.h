// Reductions for work that is divided among the ranks. Both are collective.
#pragma once

#include "mpi/comm/comm.h"

enum { GS_REDUCE_BUFFER_VALUES = 1 << 15 };

// Sums `count` blocks over all ranks, in place. Each rank gets the sums of only its own run of
// blocks, which starts at gs_even_start(count, size, rank); the others are left with partial sums.
// `buffer` holds GS_REDUCE_BUFFER_VALUES values.
void gs_reduce_scatter(gs_comm *comm, int64_t *blocks, int64_t count, int64_t block_length,
                       int64_t *buffer);

// Each item starts with an int64_t key. Replaces item i by whichever rank's item i has the largest
// key. Items with equal keys must be identical, since MPI may combine them in any order.
void gs_keep_largest(gs_comm *comm, void *items, int count, size_t item_size);
