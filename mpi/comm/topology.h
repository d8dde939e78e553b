// How a set of ranks lies on nodes, for work that is gathered within each node before any of it
// crosses the network. All functions are collective, and their results are kept with the ranks,
// since making them takes milliseconds and a job fits many models.
#pragma once

#include "mpi/comm/comm.h"

struct gs_topology {
    gs_comm *node;   // the ranks of this rank's node
    gs_comm *across; // those that have the same place on their nodes as this one, by node
    int nodes, own_node, own_turn;
    bool is_even;       // all nodes have equally many ranks
    const int *first;   // [nodes + 1]: where each node starts in `ranks`
    const int *ranks;   // node by node
    const int *node_of; // [comm->size]
    const int *in_turn; // each node's first rank, then each node's second, and so on
};

// GRIDSIFT_RANKS_A_NODE=N cuts each machine into nodes of N ranks, such as one for each socket.
const gs_topology *gs_topology_of(gs_comm *comm);

// Memory in which each rank has an area to write, which the others of its node read after
// gs_node_publish. Where shared memory has no room, each rank is a node of its own.
struct gs_board {
    const gs_topology *topology;
    char *areas;
    int64_t area_bytes;
};

// Boards of one set of ranks may overlap, so one holds nothing while another is in use.
gs_board gs_board_open(gs_comm *comm, int64_t area_bytes);

// Not collective. `place` is a rank within the node.
static inline void *gs_board_area(const gs_board *board, int place) {
    return board->areas + place * board->area_bytes;
}
