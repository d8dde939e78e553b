// Moving fixed-size items between ranks. All collective. One call moves fewer than 2^31 items to
// or from a rank, however many bytes they hold; send more in rounds.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/random.h"

// Not collective. The rank that owns a hash. Ranks own equal, consecutive ranges of hashes.
static inline int gs_owner(const gs_comm *comm, uint64_t hash) {
    return (int)gs_below(hash, comm->size);
}

// One item from each rank, into `all[comm->size]`.
void gs_gather_each(gs_comm *comm, const void *item, size_t item_size, void *all);
// Every rank's items, in rank order, on every rank.
void *gs_gather_all(gs_pool *pool, gs_comm *comm, const void *items, int64_t count,
                    size_t item_size, int64_t *total);

// Where each of a rank's items goes. One route can carry several arrays, and the answers back.
typedef struct {
    gs_comm *comm;
    int64_t sent, received;
    int64_t *slot; // of each sent item in the send buffer, which is sorted by rank
    int *send_counts, *send_starts, *receive_counts, *receive_starts;
} gs_route;

gs_route gs_route_plan(gs_pool *pool, gs_comm *comm, const int *rank_of_item, int64_t count);
// Fills `arrivals[route->received]`: by sending rank, and in each sender's order.
void gs_route_send(const gs_route *route, const void *items, size_t item_size, void *arrivals);
// The same, into an array that it allocates and returns.
void *gs_route_deliver(gs_pool *pool, const gs_route *route, const void *items, size_t item_size);
// Takes one answer for each arrival, and fills `results[route->sent]` in the items' order.
void gs_route_answer(const gs_route *route, const void *answers, size_t answer_size, void *results);

// Delivers each item to the rank in_turn[turn_of_item[i]] (topology.h), in no set order. Items go
// within their node first and then across, so that a rank sends to few ranks, not to all.
void *gs_deliver_by_node(gs_pool *pool, gs_comm *comm, const int *turn_of_item, const void *items,
                         int64_t count, size_t item_size, int64_t *received);
