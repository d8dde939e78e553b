#include "inspect/inspection.h"

#include "base/numeric.h"
#include "inspect/recall.h"

#include <math.h>

gs_status gs_inspection_score(gs_job *job, gs_pool *pool, gs_scoring *scoring,
                              gs_inspection *inspection) {
    GS_SCRATCH(scratch);
    *inspection = (gs_inspection){scoring};
    gs_scoring watched = *scoring;
    gs_drift_watch *watch;
    GS_TRY(gs_drift_watch_begin(scratch, scoring->model, &watched.rows, &watch, &job->error));
    GS_TRY(gs_scoring_run(job, pool, &watched, &inspection->scores));
    inspection->drift = gs_drift_watch_finish(job->comm, watch);
    int64_t too_sparse = 0, seen = 0;
    for (int64_t i = 0; i < inspection->scores.data.count; i++) {
        const gs_verdict *verdict = &inspection->scores.verdicts[i];
        too_sparse += isnan(verdict->probability) != 0;
        seen += verdict->scored_by == GS_SEEN_BY_ALL;
    }
    inspection->too_sparse = gs_total(job->comm, too_sparse);
    inspection->seen_in_training = gs_total(job->comm, seen);
    return GS_OK;
}

static int64_t suspects_to_explain(const gs_visit_plan *plan, const gs_suspects *suspects) {
    const int64_t listed = gs_int_or(suspects->visits, suspects->candidates);
    const int64_t usual = gs_min(listed, plan->budget == GS_UNSET ? GS_USUAL_TOP : GS_MOST_TOP);
    return gs_min(gs_int_or(plan->top, usual), suspects->candidates);
}

gs_status gs_inspection_rank(gs_job *job, gs_pool *pool, const gs_visit_plan *plan,
                             bool describe_population, gs_inspection *inspection) {
    GS_TIMED(job, GS_PHASE_SCORE);
    gs_scoring *scoring = inspection->scoring;
    const float *unbilled_kwh = NULL;
    if (plan->tariff != GS_UNSET)
        GS_TRY(gs_appraise(job, pool, scoring, &inspection->scores, &unbilled_kwh));
    inspection->plan = *plan;
    inspection->suspects =
        gs_suspects_rank(pool, job->comm, &inspection->scores, plan, unbilled_kwh);
    const int64_t top = suspects_to_explain(plan, &inspection->suspects);
    if (top > 0 || describe_population)
        GS_TRY(gs_leads_build(job, pool, scoring, &inspection->suspects, top, &inspection->own));
    inspection->prospect = gs_leads_prospect(job->comm, &inspection->own);
    return GS_OK;
}
