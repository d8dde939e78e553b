// One copy of a large read-only table for all the ranks of a node.
#pragma once

#include "mpi/comm/comm.h"

// Smaller tables are copied to every rank, since private memory gets huge pages and reads faster.
enum { GS_LEAST_SHARED_BYTES = 32 << 20 };

// Collective. Returns every rank's items in rank order, like gs_gather_all. It takes over `items`,
// which must have been allocated from `pool`. The total must stay below 2^31. The ranks must
// destroy the pool together.
const void *gs_share_all(gs_pool *pool, gs_comm *comm, void *items, int64_t count, size_t item_size,
                         int64_t *total);
