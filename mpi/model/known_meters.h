// The meters that a model was trained on, by the hash of their ID (or of their household's).
// Users score the very population that they trained on, where the thieves they seek are labelled
// honest. So each known meter is scored by the one model that did not see it.
#pragma once

#include "mpi/model/split.h"

enum { GS_SEEN_BY_ALL = 254, GS_NEW_METER = 255 };

// This rank's part: the groups that it owns, in order.
typedef struct {
    int64_t count;
    uint64_t *group;
    uint8_t *model; // the number of the model that did not see it, or GS_SEEN_BY_ALL
    // Hashes are evenly spread, so a lookup goes straight to a bucket of a few.
    int64_t ranks, buckets, *bucket_start;
} gs_known_meters;

// Not collective. Writes this rank's part of two sharded arrays.
void gs_known_meters_save(const gs_split *split, gs_state *group);
// Collective.
gs_status gs_known_meters_load(gs_job *job, gs_pool *pool, const gs_state *group, int models,
                               gs_known_meters *known);
// Not collective. For a group that this rank owns: a model's number, or one of the two marks.
int gs_known_meters_find(const gs_known_meters *known, uint64_t group);
