// An array that every rank holds, and of which each rank updates one slice: a reduce-scatter, local
// work, and an all-gather. All functions are collective.
//
// Very short slices would cost more in messages than they save in work. So the ranks form equal
// teams of neighbours, and each team divides the whole array among its members. A slice is summed
// within each team first, and then across the ranks that have that slice in their teams. Teams
// stay within nodes where they can, so that the array crosses each node's link only as one sum.
#pragma once

#include "mpi/comm/comm.h"

typedef struct {
    gs_comm *all, *team, *same_slice;
    int64_t first, end;                  // of this rank's slice
    int *lengths, *starts;               // of each team member's slice
    int *send_counts;                    // the lengths, but 0 for this rank
    int *arrival_counts, *buffer_starts; // of the other members' versions of this rank's slice
    uint32_t *buffer;
} gs_slices;

// Divides the 4-byte items [first, end) into slices. The ranks must destroy the pool together.
gs_slices gs_slices_plan(gs_pool *pool, gs_comm *comm, int64_t first, int64_t end);
// Leaves in each rank's slice its sum over all ranks.
void gs_slices_sum(const gs_slices *slices, int32_t *values);
// Adds up, in place, numbers that each rank found for its slice.
void gs_slices_combine(const gs_slices *slices, int64_t *numbers, int64_t count);
// Gives every rank all the slices.
void gs_slices_gather(const gs_slices *slices, float *values);
