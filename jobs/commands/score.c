#include "figures.h"
#include "inspect/suspects.h"
#include "model_input.h"
#include "sizing.h"

enum { SHOWN = 10 };

typedef struct {
    bool dry_run;
} score_options;

static const gs_option own_options[] = {
    GS_DRY_RUN_OPTION(offsetof(score_options, dry_run)),
    {0},
};

static gs_status score(gs_call *call) {
    gs_job *job = call->job;
    gs_model_input input;
    GS_TRY(gs_model_input_open(call, &input));
    const score_options *own = call->own;
    GS_TRY(gs_size_scoring(call, &input.readings, own->dry_run));
    if (own->dry_run)
        return GS_OK;
    gs_scores scores;
    GS_TRY(gs_model_score(job, call->pool, input.model, &input.rows, &input.readings.calendar,
                          &scores));
    gs_report_census(call, &scores.census, &input.readings.calendar);
    const gs_suspects suspects = gs_suspects_rank(call->pool, job->comm, &scores);
    GS_TRY(gs_suspects_write(job, call->options.output.path, &suspects, input.model->threshold));
    gs_suspects_print_top(job, &suspects, SHOWN);
    return GS_OK;
}

const gs_command gs_score_command = {
    .name = "score",
    .arguments = "MODEL INPUT... -o SUSPECTS.csv",
    .summary = "List the meters, most suspect first.",
    .least_arguments = 2,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(score_options),
    .run = score,
};
