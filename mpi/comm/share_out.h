// Reductions for work that ranks share out. Both are collective.
#pragma once

#include "mpi/comm/comm.h"

enum { GS_SHARE_OUT_ROOM = 1 << 15 };

// Sums all ranks' `blocks` in place, but completes on each rank only its own run of them: that
// which starts at gs_even_start(count, size, rank). `room` holds GS_SHARE_OUT_ROOM values.
void gs_sum_shared_out(gs_comm *comm, int64_t *blocks, int64_t count, int64_t block_length,
                       int64_t *room);

// Each item starts with an int64_t. Replaces it by the one with the largest among the ranks.
// Items that tie must be equal throughout, since MPI may combine them in any order.
void gs_keep_largest(gs_comm *comm, void *items, int count, size_t item_size);
