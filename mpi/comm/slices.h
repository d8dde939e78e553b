// An array that every rank holds, and of which each rank updates one slice: a reduce-scatter, local
// work, and an all-gather. All functions are collective.
//
// Each node divides the whole array among its ranks, who pass their values through its board
// (topology.h). A slice is summed within each node first, and then across the nodes. So the array
// crosses a node's link only as one sum, and the all-gather needs no network.
#pragma once

#include "mpi/comm/topology.h"

typedef struct {
    gs_comm *all;
    gs_board board;
    int64_t count;                  // of slices; a node's further ranks have none
    int64_t array_first, array_end; // of all slices
    int64_t first, end;             // of this rank's
} gs_slices;

// Divides the 4-byte items [first, end) into slices.
gs_slices gs_slices_plan(gs_comm *comm, int64_t first, int64_t end);
// Leaves in each rank's slice its sum over all ranks. A gather must come before the next sum.
void gs_slices_sum(const gs_slices *slices, int32_t *values);
// Adds up, in place, numbers that each rank found for its slice.
void gs_slices_combine(const gs_slices *slices, int64_t *numbers, int64_t count);
// Gives every rank all the slices.
void gs_slices_gather(const gs_slices *slices, float *values);
