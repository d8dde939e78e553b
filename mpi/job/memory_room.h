// How much memory the ranks of a job may still take.
#pragma once

#include "mpi/comm/comm.h"

// That of the rank with the least room.
typedef struct {
    double bytes;   // beyond what it holds now, if all ranks under the same limit take as much
    double held;    // by it now, as the limit counts
    char limit[48]; // what sets it, such as "ulimit -v"
    int ranks_a_node;
} gs_memory_room;

// Collective. Heeds the node's memory, control groups, Slurm's grant and ulimit.
gs_memory_room gs_find_memory_room(gs_comm *comm);
