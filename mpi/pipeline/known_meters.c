#include "pipeline/known_meters.h"

#include "base/numeric.h"
#include "comm/exchange.h"

#include <stdlib.h>
#include <string.h>

void gs_known_meters_save(const gs_split *split, gs_state *group) {
    GS_SCRATCH(scratch);
    const gs_table *table = split->rows.table;
    uint8_t *model_of_row = GS_NEW(scratch, uint8_t, table->count);
    memset(model_of_row, GS_SEEN_BY_ALL, (size_t)table->count);
    for (int k = 0; k < split->models; k++) {
        GS_SCRATCH(selections);
        gs_rows test, rest;
        gs_split_test_rows(selections, split, k, &test, &rest);
        for (int64_t i = 0; i < test.count; i++)
            model_of_row[test.index[i]] = (uint8_t)k;
    }
    uint64_t *hashes = GS_NEW(scratch, uint64_t, split->rows.count);
    uint8_t *models = GS_NEW(scratch, uint8_t, split->rows.count);
    int64_t count = 0;
    for (int64_t i = 0; i < split->rows.count; i++) {
        const int64_t row = split->rows.index[i];
        if (count == 0 || hashes[count - 1] != table->group[row]) {
            hashes[count] = table->group[row];
            models[count++] = model_of_row[row];
        }
    }
    gs_state_put(group, "hash", GS_U64, count, 1, hashes)->sharded = true;
    gs_state_put(group, "unseen_by", GS_U8, count, 1, models)->sharded = true;
}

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
    *known = (gs_known_meters){route.received, GS_NEW(pool, uint64_t, route.received),
                               GS_NEW(pool, uint8_t, route.received)};
    gs_route_send(&route, hashes->data, sizeof *known->group, known->group);
    gs_route_send(&route, unseen_by->data, sizeof *known->model, known->model);
    return GS_OK;
}

static int by_hash(const void *left, const void *right) {
    return GS_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

int gs_known_meters_find(const gs_known_meters *known, uint64_t group) {
    const uint64_t *found =
        bsearch(&group, known->group, (size_t)known->count, sizeof group, by_hash);
    return found ? known->model[found - known->group] : GS_NEW_METER;
}
