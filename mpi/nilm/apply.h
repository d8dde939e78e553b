// A model's estimate for every step of one house.
#pragma once

#include "mpi/nilm/model.h"
#include "src/base/result_table.h"
#include "src/nilm/span_chart.h"
#include "src/readings/period.h"

typedef struct {
    gs_span_point *points; // this rank's, in order of time; the mains may be unknown
    int64_t count;
    int64_t steps; // over all ranks, where the mains are known
    double kwh;
    gs_result_table table; // of those steps
} gs_estimates;

// Collective. The houses must be one.
gs_estimates gs_nilm_apply(gs_job *job, gs_pool *pool, const gs_nilm_model *model,
                           const gs_houses *houses);
// Collective. The points of all ranks that lie in a span.
const gs_span_point *gs_estimates_within(gs_pool *pool, gs_comm *comm,
                                         const gs_estimates *estimates, gs_period span,
                                         int64_t *count);
