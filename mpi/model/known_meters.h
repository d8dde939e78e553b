// Models of format version 1 list the meters that they were trained on, by the hash of their ID,
// each with the fold that did not see it. This reads that list, so that they score as they did.
#pragma once

#include "mpi/job/job.h"
#include "mpi/model/fold_rule.h"

// This rank's part: the groups that it owns, in order.
typedef struct {
    int64_t count;
    uint64_t *group;
    uint8_t *model; // the number of the model that did not see it, or GS_SEEN_BY_ALL
    // Hashes are evenly spread, so a lookup goes straight to a bucket of a few.
    int64_t ranks, buckets, *bucket_start;
} gs_known_meters;

// Collective.
gs_status gs_known_meters_load(gs_job *job, gs_pool *pool, const gs_state *group, int models,
                               gs_known_meters *known);
// Not collective. For a group that this rank owns: a model's number, or one of the two marks.
int gs_known_meters_find(const gs_known_meters *known, uint64_t group);
