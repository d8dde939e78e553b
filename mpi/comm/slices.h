// An array that every rank holds, and of which each rank looks after one slice.
#pragma once

#include "comm/comm.h"

typedef struct {
    gs_comm *comm;
    int64_t first, end;                // of this rank's slice
    int *lengths, *starts;             // of each rank's slice
    int *send_counts;                  // the lengths, but 0 for this rank
    int *arrival_counts, *room_starts; // of the other ranks' versions of this rank's slice
    uint32_t *room;
} gs_slices;

// Not collective. Cuts the 4-byte items from `first` up to `end`, which must fit an int.
gs_slices gs_slices_plan(gs_pool *pool, gs_comm *comm, int64_t first, int64_t end);
// Collective. Leaves in each rank's slice its sum over the ranks.
void gs_slices_sum(const gs_slices *slices, int32_t *values);
// Collective. Copies each slice from its rank to all the others.
void gs_slices_spread(const gs_slices *slices, float *values);
