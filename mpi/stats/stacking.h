// Weighs several models' log-odds against each other, on meters that none of them saw.
#pragma once

#include "mpi/comm/comm.h"

enum { GS_STACKED_PARTS = 5 };

typedef struct {
    uint64_t key;
    float log_odds[GS_STACKED_PARTS];
    int32_t thief;
} gs_part_scores;

// Collective. Takes the usual weights, which add up to 1, and gives those that the meters call for.
// Few meters cannot move them far. A part whose usual weight is 0 keeps it.
void gs_stack(gs_comm *comm, const gs_part_scores *meters, int64_t count,
              double weights[GS_STACKED_PARTS]);
