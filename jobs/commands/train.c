#include "jobs/figures.h"
#include "jobs/inspection_output.h"
#include "jobs/result.h"
#include "jobs/resumable.h"
#include "jobs/sizing.h"
#include "mpi/input/input.h"
#include "mpi/inspect/suspects_file.h"
#include "mpi/model/gap_check.h"

typedef struct {
    gs_report_options page;
    const char *suspects;
    bool dry_run;
} train_options;

static const gs_option own_options[] = {
    {"suspects", GS_OUTPUT_PATH, offsetof(train_options, suspects), "FILE",
     .help = "also write the list that score would give for this input"},
    GS_REPORT_OPTIONS(offsetof(train_options, page)),
    GS_DRY_RUN_OPTION(offsetof(train_options, dry_run)),
    {0},
};

static void report_trial(gs_call *call, const gs_training_set *sample, const gs_trial *trial) {
    const char *method = call->options.method.name;
    if (!trial->calibrated)
        gs_say(call->job, "no validation meters: probabilities are the classifier's own, "
                          "and the threshold is 0.5");
    if (!trial->tested) {
        gs_print(call->job, "%s: no meters were held out, so there are no figures", method);
        return;
    }
    if (trial->models > 1)
        gs_print(call->job, "%s on held-out meters, mean and deviation of %d folds:", method,
                 trial->models);
    else
        gs_print(call->job, "%s on the held-out %g%% of the meters:", method,
                 100 * call->options.method.holdout);
    gs_report_metrics(call, trial->metrics, trial->models);
    gs_report_attacks(call, trial->scored, trial->row, trial->first[trial->models],
                      sample->data.meters);
}

static gs_status check_gaps(gs_call *call, gs_gap_watch *watch, const gs_split *split,
                            gs_gap_finding *gaps) {
    GS_TRY(gs_gap_check(call->job, watch, split, gaps));
    gs_warn(call, gs_gap_warning(call->pool, gaps));
    json_object_set_new(
        call->result, "gap_check",
        json_pack("{so sb}", "auc", gs_json_number(gaps->auc), "leaks", gaps->leaks));
    return GS_OK;
}

static gs_status write_report(gs_call *call, const char *path, const gs_inspection *inspection,
                              const gs_trial *trial) {
    const gs_performance performance = {
        trial->models > 1 ? "On held-out meters; the measures are the mean of the folds"
                          : "On the held-out meters",
        trial->mean,
        gs_ranking_curve_of(call->pool, call->job->comm, trial->scored,
                            trial->first[trial->models])};
    return gs_report_write(call->job, path, "Training report", inspection,
                           trial->tested ? &performance : NULL);
}

// Scores the sample with the new model, just as `score` would score the input.
static gs_status inspect_sample(gs_call *call, const gs_training_set *sample, const gs_state *state,
                                const gs_trial *trial) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const train_options *own = call->own;
    const gs_visit_plan plan = gs_plain_plan(own->page.top);
    gs_model *model;
    gs_scoring *scoring;
    gs_inspection inspection;
    GS_TRY(gs_model_open(job, pool, &call->options, call->options.output.path, state, &model));
    GS_TRY(gs_scoring_open(job, pool, model, sample->readings, &scoring));
    GS_TRY(gs_inspection_score(job, pool, scoring, &sample->data, &plan, &inspection));
    GS_TRY(gs_inspection_rank(job, pool, own->page.report, &inspection));
    if (own->suspects) {
        GS_TRY(gs_suspects_write(job, own->suspects, &inspection.suspects, &inspection.own));
        gs_warn(call, gs_training_meters_warning(pool, &inspection));
        gs_tell_of_list(call, &inspection);
    }
    return own->page.report ? write_report(call, own->page.report, &inspection, trial) : GS_OK;
}

static gs_status fit_and_write(gs_call *call, const gs_setup *setup, const gs_split *split,
                               const gs_gap_finding *gaps) {
    gs_job *job = call->job;
    gs_checkpoint *checkpoint;
    GS_TRY(gs_begin_resumable(call, "train", NULL, split->sample, &checkpoint));
    gs_state *model = checkpoint->work;
    gs_trial trial;
    GS_TRY(
        gs_trial_run(job, call->pool, setup, split, gs_state_group(model, "folds"), NULL, &trial));
    const uint64_t checksum = gs_model_complete(setup, split, &trial, model);
    gs_drift_record(job->comm, split, model);
    gs_gap_finding_save(gaps, model);
    GS_TRY(gs_model_write(job, call->options.output.path, model));
    gs_checkpoint_end(job, checkpoint);
    report_trial(call, split->sample, &trial);
    gs_result_checksum(call, checksum);
    gs_print(job, "\nwrote %s, checksum %s", call->options.output.path,
             gs_format_checksum(checksum).text);
    const train_options *own = call->own;
    if (!own->suspects && !own->page.report)
        return GS_OK;
    return inspect_sample(call, split->sample, model, &trial);
}

static gs_status train(gs_call *call) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const train_options *own = call->own;
    gs_setup setup;
    GS_TRY(gs_setup_resolve(pool, &call->options, call->options.method.name, NULL, call->typed,
                            NULL, &setup, &job->error));
    call->options = setup.options;
    gs_source readings;
    GS_TRY(gs_input_open(job, pool, &call->options,
                         &(gs_input){call->arguments, call->argument_count}, &readings));
    GS_TRY(gs_size_training(call, &setup, &readings, own->dry_run));
    if (own->dry_run)
        return GS_OK;
    gs_gap_watch *watch = gs_gap_watch_begin(pool, &readings);
    gs_training_set *sample;
    GS_TRY(gs_training_set_load(job, pool, &setup, &readings, &sample));
    gs_report_census(call, &sample->census, &readings.calendar);
    gs_split split;
    GS_TRY(gs_split_plan(job, pool, &call->options, sample, &sample->labelled, &split));
    gs_gap_finding gaps;
    GS_TRY(check_gaps(call, watch, &split, &gaps));
    return fit_and_write(call, &setup, &split, &gaps);
}

const gs_command gs_train_command = {
    .name = "train",
    .arguments = "INPUT... -o MODEL",
    .summary = "Train a theft detector, and measure it on meters that it did not see.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS |
              GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(train_options),
    .run = train,
};
