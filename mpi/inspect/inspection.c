#include "mpi/inspect/inspection.h"

#include "mpi/inspect/rescan.h"
#include "mpi/inspect/shortlist.h"
#include "src/base/numeric.h"

#include <math.h>

// The most suspects that the plan can ask to have explained.
static int64_t longest_top(const gs_visit_plan *plan) {
    const double usual = plan->budget == GS_UNSET ? GS_USUAL_TOP : plan->budget / plan->visit_cost;
    return gs_int_or(plan->top, (int64_t)fmin(ceil(usual), GS_MOST_TOP));
}

static gs_status score_and_watch(gs_job *job, gs_pool *pool, const gs_dataset *prepared,
                                 gs_inspection *inspection) {
    GS_SCRATCH(scratch);
    gs_scoring *scoring = inspection->scoring;
    const gs_source *readings = &scoring->readings;
    const gs_visit_plan *plan = &inspection->plan;
    gs_source rows =
        prepared ? gs_dataset_source(scratch, prepared, readings->name) : scoring->rows;
    // The model records what all meters were like, and the inspected always differ from that.
    gs_drift_watch *drift = NULL;
    if (!scoring->prepared.has_inspections)
        GS_TRY(gs_drift_watch_begin(scratch, scoring->model, &rows, &drift, &job->error));
    gs_source verdicts = gs_verdict_source(scratch, scoring->model, &rows);
    // A tariff needs the sample before it knows the top. Visits by lot may fall on any meter.
    const int64_t top =
        plan->tariff == GS_UNSET && plan->explore == GS_UNSET ? longest_top(plan) : 0;
    const bool keeps_readings = !prepared && (top || plan->tariff != GS_UNSET);
    gs_shortlist *list = keeps_readings ? gs_shortlist_begin(pool, scoring, &verdicts, top,
                                                             gs_eligibility_of(plan, scoring))
                                        : NULL;
    GS_TRY(gs_scores_gather(job, pool, scoring, &verdicts, &inspection->scores));
    inspection->shortlist =
        list ? gs_shortlist_finish(list, inspection->scores.data.total) : readings;
    if (drift)
        inspection->drift = gs_drift_watch_finish(job->comm, drift);
    return GS_OK;
}

// This changes the probabilities only, and neither their order nor the flags.
static void correct_to_theft_rate(gs_comm *comm, gs_inspection *inspection) {
    GS_SCRATCH(scratch);
    gs_scores *scores = &inspection->scores;
    double *probabilities = GS_NEW(scratch, double, scores->data.count);
    int64_t count = 0;
    for (int64_t i = 0; i < scores->data.count; i++)
        if (!isnan(scores->verdicts[i].probability))
            probabilities[count++] = scores->verdicts[i].probability;
    const double rate = inspection->trust.theft_rate = inspection->plan.theft_rate;
    const gs_correction correction =
        gs_correction_to_rate(comm, probabilities, count, inspection->trust.steepness, rate);
    for (int64_t i = 0; i < scores->data.count; i++)
        scores->verdicts[i].probability = gs_corrected(scores->verdicts[i].probability, correction);
    if (inspection->trust.basis != GS_ASSUMED)
        inspection->trust.basis = GS_BY_THEFT_RATE;
}

gs_status gs_inspection_score(gs_job *job, gs_pool *pool, gs_scoring *scoring,
                              const gs_dataset *prepared, const gs_visit_plan *plan,
                              gs_inspection *inspection) {
    *inspection = (gs_inspection){scoring, *plan, .trust = scoring->model->trust};
    GS_TRY(score_and_watch(job, pool, prepared, inspection));
    if (plan->theft_rate != GS_UNSET)
        correct_to_theft_rate(job->comm, inspection);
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

// Unless the user says how many, only those who are to be visited. The visits drawn by lot follow
// the last planned suspect.
static int64_t suspects_to_explain(const gs_visit_plan *plan, const gs_suspects *suspects) {
    const bool cut = plan->top == GS_UNSET && suspects->visits != GS_UNSET;
    const int64_t top = gs_min(longest_top(plan), cut ? suspects->visits : suspects->candidates);
    const bool adds_lots = suspects->drawn && top && top >= suspects->visits;
    return adds_lots ? gs_min(gs_max(top, suspects->all_visits), GS_MOST_TOP) : top;
}

gs_status gs_inspection_rank(gs_job *job, gs_pool *pool, bool describe_population,
                             gs_inspection *inspection) {
    GS_TIMED(job, GS_PHASE_SCORE);
    gs_scoring *scoring = inspection->scoring;
    const gs_visit_plan *plan = &inspection->plan;
    const gs_source *readings = inspection->shortlist;
    const gs_appraisal *appraisals = NULL;
    if (plan->tariff != GS_UNSET) {
        GS_TRY(gs_appraise(job, pool, scoring, readings, &inspection->scores, &appraisals));
        readings = &scoring->readings;
    }
    gs_suspects *suspects = &inspection->suspects;
    *suspects = gs_suspects_rank(pool, job->comm, scoring, &inspection->scores, plan, appraisals);
    const int64_t top = plan->named.count ? 0 : suspects_to_explain(plan, suspects);
    if (top > 0 || describe_population)
        GS_TRY(gs_leads_build(job, pool, scoring, readings, suspects, top, &plan->named,
                              &inspection->own));
    inspection->prospect = gs_leads_prospect(job->comm, &inspection->own);
    return GS_OK;
}
