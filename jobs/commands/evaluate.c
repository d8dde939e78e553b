#include "jobs/figures.h"
#include "jobs/inspection_output.h"
#include "jobs/model_input.h"
#include "mpi/inspect/evaluation.h"

static const gs_option own_options[] = {GS_REPORT_OPTIONS(0), {0}};

static gs_status evaluate(gs_call *call) {
    gs_job *job = call->job;
    const gs_report_options *own = call->own;
    gs_scoring *scoring;
    GS_TRY(gs_model_input_open(call, &scoring));
    gs_inspection inspection;
    const gs_visit_plan plan = gs_plain_plan(own->top);
    GS_TRY(gs_score_input(call, scoring, &plan, &inspection));
    const gs_evaluated chosen = gs_choose_evaluated(call->pool, job->comm, &inspection.scores);
    if (!chosen.total)
        return GS_FAIL(&job->error,
                       "%s: no meter has both a label and enough readings; give labels with "
                       "--labels or --label-column",
                       scoring->readings.name);
    json_object_set_new(call->result, "evaluated", json_integer(chosen.total));
    json_object_set_new(call->result, "evaluated_on_training_meters",
                        json_boolean(chosen.trained_on));
    const gs_performance performance = gs_measure_evaluated(call->pool, job->comm, &chosen);
    gs_print(job, "%s:", chosen.basis);
    gs_report_metrics(call, &performance.metrics, 1);
    gs_report_attacks(call, chosen.scored, chosen.row, chosen.count, inspection.scores.data.meters);
    if (!own->report)
        return GS_OK;
    GS_TRY(gs_inspection_rank(job, call->pool, true, &inspection));
    return gs_report_write(job, own->report, "Evaluation report", &inspection, &performance);
}

const gs_command gs_evaluate_command = {
    .name = "evaluate",
    .arguments = "MODEL INPUT...",
    .summary = "Measure a model on labelled meters.",
    .least_arguments = 2,
    .most_arguments = GS_ANY,
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(gs_report_options),
    .run = evaluate,
};
