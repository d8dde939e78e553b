// An array that every rank holds, and of which each rank looks after one slice.
//
// Thin slices would cost more in messages than they save in work. So ranks form equal teams of
// neighbours, each team cuts up the whole array, and the ranks with the same slice share its sum.
// All functions are collective.
#pragma once

#include "mpi/comm/comm.h"

typedef struct {
    gs_comm *all, *team, *same_slice;
    int64_t first, end;                // of this rank's slice
    int *lengths, *starts;             // of each team member's slice
    int *send_counts;                  // the lengths, but 0 for this rank
    int *arrival_counts, *room_starts; // of the other members' versions of this rank's slice
    uint32_t *room;
} gs_slices;

// Cuts the 4-byte items from `first` up to `end`. The ranks destroy the pool together.
gs_slices gs_slices_plan(gs_pool *pool, gs_comm *comm, int64_t first, int64_t end);
// Leaves in each rank's slice its sum over all ranks.
void gs_slices_sum(const gs_slices *slices, int32_t *values);
// Adds up, in place, numbers that each rank found for its slice.
void gs_slices_combine(const gs_slices *slices, int64_t *numbers, int64_t count);
// Gives every rank all the slices.
void gs_slices_spread(const gs_slices *slices, float *values);
