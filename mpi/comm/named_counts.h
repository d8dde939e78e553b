// A few counts for each of a few names, such as the types of event, summed over the ranks.
#pragma once

#include "mpi/comm/comm.h"

enum { GS_MOST_NAMES = 1000, GS_NAME_BYTES = 48, GS_COUNTS_A_NAME = 4 };

typedef struct {
    uint64_t hash;
    int64_t counts[GS_COUNTS_A_NAME];
    char name[GS_NAME_BYTES];
} gs_named_count;

typedef struct {
    gs_named_count *items;
    int64_t count;
    bool too_many; // there were over GS_MOST_NAMES, so the counts are not whole
} gs_named_counts;

gs_named_counts gs_named_counts_create(gs_pool *pool);
// Not collective. Finds or adds the entry of a name, which is cut between characters if it is long.
gs_named_count *gs_named_count_of(gs_named_counts *counts, const char *name, int64_t size);
// Collective. Leaves the sums on every rank, with the largest first count first.
void gs_named_counts_sum(gs_comm *comm, gs_named_counts *counts);
