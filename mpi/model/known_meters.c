#include "mpi/model/known_meters.h"

#include "mpi/comm/exchange.h"

#include <string.h>

enum { GROUPS_A_BUCKET = 4 };

static gs_status find_arrays(const gs_state *group, int models, const gs_state **hashes,
                             const gs_state **unseen_by, gs_error *error) {
    GS_TRY(gs_state_get(group, "hash", GS_U64, GS_ANY, 1, hashes, error));
    GS_TRY(gs_state_get(group, "unseen_by", GS_U8, (*hashes)->rows, 1, unseen_by, error));
    const uint8_t *model = (*unseen_by)->data;
    for (int64_t i = 0; i < (*unseen_by)->rows; i++)
        if (model[i] >= models && model[i] != GS_SEEN_BY_ALL)
            return GS_FAIL(error, "the part 'unseen_by' names a model that is not there");
    return GS_OK;
}

// The multiplication stretches a rank's part of the range of hashes over the whole.
static int64_t bucket_of(const gs_known_meters *known, uint64_t group) {
    return gs_below(group * (uint64_t)known->ranks, known->buckets);
}

static void find_buckets(gs_pool *pool, int ranks, gs_known_meters *known) {
    known->ranks = ranks;
    known->buckets = known->count / GROUPS_A_BUCKET + 1;
    known->bucket_start = GS_NEW(pool, int64_t, known->buckets + 1);
    for (int64_t i = 0; i < known->count; i++)
        known->bucket_start[bucket_of(known, known->group[i]) + 1]++;
    for (int64_t bucket = 0; bucket < known->buckets; bucket++)
        known->bucket_start[bucket + 1] += known->bucket_start[bucket];
}

gs_status gs_known_meters_load(gs_job *job, gs_pool *pool, const gs_state *group, int models,
                               gs_known_meters *known) {
    GS_SCRATCH(scratch);
    const gs_state *hashes = NULL, *unseen_by = NULL;
    GS_TRY(gs_job_agree(job, find_arrays(group, models, &hashes, &unseen_by, &job->error)));
    int *owners = GS_NEW(scratch, int, hashes->rows);
    for (int64_t i = 0; i < hashes->rows; i++)
        owners[i] = gs_owner(job->comm, ((const uint64_t *)hashes->data)[i]);
    // The file is in order and a route keeps it, so the arrivals need no sorting.
    const gs_route route = gs_route_plan(scratch, job->comm, owners, hashes->rows);
    known->count = route.received;
    known->group = gs_route_deliver(pool, &route, hashes->data, sizeof *known->group);
    known->model = gs_route_deliver(pool, &route, unseen_by->data, sizeof *known->model);
    find_buckets(pool, job->comm->size, known);
    return GS_OK;
}

int gs_known_meters_find(const gs_known_meters *known, uint64_t group) {
    const int64_t *start = &known->bucket_start[bucket_of(known, group)];
    int64_t at = start[0];
    for (int64_t i = start[0]; i < start[1]; i++)
        at += known->group[i] < group;
    return at < start[1] && known->group[at] == group ? known->model[at] : GS_UNKNOWN_METER;
}
