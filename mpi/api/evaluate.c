#include "mpi/api/listing.h"
#include "mpi/api/result.h"
#include "mpi/inspect/evaluation.h"
#include "mpi/report/report.h"

typedef struct {
    const char *report;
    int64_t top;
} evaluate_options;

#define AT(member) offsetof(evaluate_options, member)
static const gs_option own_options[] = {GS_REPORT_OPTION(AT(report)), GS_TOP_OPTION(AT(top)), {0}};

static gs_status evaluate(gs_call *call) {
    gs_job *job = call->job;
    const evaluate_options *own = call->own;
    gs_scoring *scoring;
    GS_TRY(gs_call_open_scoring(call, GS_EVERY_LABEL, &scoring));
    gs_inspection inspection;
    const gs_visit_plan plan = gs_plain_plan(own->top);
    GS_TRY(gs_call_score(call, scoring, &plan, &inspection));
    const gs_evaluated chosen = gs_choose_evaluated(call->pool, job->comm, &inspection.scores);
    if (!chosen.total)
        return GS_FAIL(&job->error,
                       "%s: no meter has both a label and enough readings; give labels with "
                       "--labels or --label-column",
                       scoring->readings.name);
    gs_put_count(call->result, "evaluated", chosen.total);
    gs_put_flag(call->result, "evaluated_on_training_meters", chosen.trained_on);
    const gs_performance performance = gs_measure_evaluated(call->pool, job->comm, &chosen);
    gs_put_text(call->result, "basis", chosen.basis);
    gs_put_performance(call->result, &performance.metrics, NULL, 0);
    gs_put_attacks(call, chosen.scored, chosen.row, chosen.count, inspection.scores.data.meters);
    if (!own->report)
        return GS_OK;
    // The list is of meters as of today, and not of past inspections.
    if (gs_is_as_of(scoring->model->recipe)) {
        GS_QUIET(job);
        GS_TRY(gs_source_rewind(job, &scoring->readings));
        GS_TRY(gs_scoring_open(job, call->pool, scoring->model, &scoring->readings, GS_EVERY_METER,
                               &scoring));
        GS_TRY(gs_inspection_score(job, call->pool, scoring, NULL, &plan, &inspection));
    }
    GS_TRY(gs_inspection_rank(job, call->pool, true, &inspection));
    return gs_report_write(job, own->report, "Evaluation report", &inspection, &performance);
}

const gs_operation gs_evaluate_operation = {
    .name = "evaluate",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(evaluate_options),
    .run = evaluate,
};
