// Further passes over readings that have been scored, which keep only a little. All collective.
#pragma once

#include "mpi/inspect/suspects.h"
#include "src/evidence/population.h"

// Some meters in full, on the ranks that own them. The two data sets hold the same meters.
typedef struct {
    gs_dataset rows, histories;
    gs_population population; // the same on every rank
} gs_rescanned;

// Fetches the meters with the sorted `keys`, and a sample of all `meters` to compare them with.
// `readings` are the scoring's own, or a part of them that holds all those.
gs_status gs_rescan(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *readings,
                    int64_t meters, const uint64_t *keys, int64_t key_count, gs_rescanned *fetched);

// Estimates each scored meter's unbilled kWh. `sampled` are readings that hold the sample.
gs_status gs_appraise(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *sampled,
                      const gs_scores *scores, const gs_appraisal **appraisals);

// For a pass that finds other meters than the first did.
gs_status gs_refuse_changed_input(gs_job *job, const gs_scoring *scoring);
