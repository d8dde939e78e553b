// Ordering items that are spread over the ranks. All collective.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/order.h"

// Returns this rank's run of the sorted whole. Items that compare equal land on one rank.
// `items` is left in another order.
void *gs_sort(gs_pool *pool, gs_comm *comm, void *items, int64_t count, size_t item_size,
              gs_order order, int64_t *sorted_count);

// Gives each of the distinct, evenly spread `hashes` its position in their global order.
void gs_hash_positions(gs_comm *comm, const uint64_t *hashes, int64_t count, int64_t *positions);
