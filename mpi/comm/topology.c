#include "mpi/comm/topology.h"

#include "mpi/comm/environment.h"
#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"
#include "src/base/numeric.h"

enum { PAGE_BYTES = 4096 };

// Nodes are numbered in the order of their first ranks.
static int *number_nodes(gs_pool *pool, gs_comm *comm, gs_comm *node, int *count) {
    int first_rank = comm->rank, *node_of = GS_NEW(pool, int, comm->size);
    gs_broadcast(node, &first_rank, sizeof first_rank, 0);
    gs_gather_each(comm, &first_rank, sizeof first_rank, node_of);
    *count = 0;
    for (int rank = 0; rank < comm->size; rank++)
        node_of[rank] = node_of[rank] == rank ? (*count)++ : node_of[node_of[rank]];
    return node_of;
}

static const gs_topology *describe(gs_pool *pool, gs_comm *comm, gs_comm *node) {
    int nodes;
    const int *node_of = number_nodes(pool, comm, node, &nodes);
    int *first = GS_NEW(pool, int, nodes + 1), *filled = GS_NEW(pool, int, nodes);
    int *ranks = GS_NEW(pool, int, comm->size), *in_turn = GS_NEW(pool, int, comm->size);
    for (int rank = 0; rank < comm->size; rank++)
        first[node_of[rank] + 1]++;
    bool is_even = true;
    for (int n = 0; n < nodes; n++) {
        is_even &= first[n + 1] == node->size;
        first[n + 1] += first[n];
    }
    for (int rank = 0; rank < comm->size; rank++)
        ranks[first[node_of[rank]] + filled[node_of[rank]]++] = rank;
    for (int place = 0, listed = 0; listed < comm->size; place++)
        for (int n = 0; n < nodes; n++)
            if (place < filled[n])
                in_turn[listed++] = ranks[first[n] + place];
    int own_turn = 0;
    while (in_turn[own_turn] != comm->rank)
        own_turn++;
    const gs_topology topology = {
        .node = node,
        .across = gs_comm_split_in_order(pool, comm, node->rank, node_of[comm->rank]),
        .nodes = nodes,
        .own_node = node_of[comm->rank],
        .own_turn = own_turn,
        .is_even = is_even,
        .first = first,
        .ranks = ranks,
        .node_of = node_of,
        .in_turn = in_turn};
    return gs_copy(pool, &topology, 1, sizeof topology);
}

const gs_topology *gs_topology_of(gs_comm *comm) {
    if (comm->topology)
        return comm->topology;
    gs_comm *node = gs_comm_of_node(comm->pool, comm);
    const int64_t most = gs_largest(node, gs_environment_number("GRIDSIFT_RANKS_A_NODE"));
    if (most > 0)
        node = gs_comm_split(comm->pool, node, (int)(node->rank / most));
    node->whole = comm;
    return comm->topology = describe(comm->pool, comm, node);
}

gs_board gs_board_open(gs_comm *comm, int64_t area_bytes) {
    gs_board *board = comm->board ? comm->board : (comm->board = GS_NEW(comm->pool, gs_board, 1));
    if (board->area_bytes >= area_bytes)
        return *board;
    // The smaller boards stay, since they may be in use, so their number is kept low.
    const int64_t bytes = gs_max(area_bytes, board->area_bytes * 3 / 2);
    *board = (gs_board){gs_topology_of(comm), NULL, gs_ceil_div(bytes, PAGE_BYTES) * PAGE_BYTES};
    gs_comm *node = board->topology->node;
    if (node->size > 1)
        board->areas = gs_node_memory(comm->pool, node, node->size * board->area_bytes);
    const bool lacks_room = gs_any(comm, node->size > 1 && !board->areas);
    if (lacks_room)
        board->topology = describe(comm->pool, comm, gs_comm_split(comm->pool, comm, comm->rank));
    if (lacks_room || node->size == 1)
        board->areas = gs_alloc(comm->pool, board->area_bytes, 1);
    return *board;
}
