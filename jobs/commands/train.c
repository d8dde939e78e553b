#include "figures.h"
#include "input/input.h"
#include "pipeline/model.h"
#include "result.h"
#include "resumable.h"
#include "sizing.h"

typedef struct {
    bool dry_run;
} train_options;

static const gs_option own_options[] = {
    GS_DRY_RUN_OPTION(offsetof(train_options, dry_run)),
    {0},
};

static void report_trial(gs_call *call, const gs_sample *sample, const gs_trial *trial) {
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

static gs_status train(gs_call *call) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    gs_setup setup;
    GS_TRY(gs_setup_resolve(pool, &call->options, call->options.method.name, NULL, call->typed,
                            NULL, &setup, &job->error));
    call->options = setup.options;
    gs_source readings;
    GS_TRY(
        gs_input_open(job, pool, &call->options, call->arguments, call->argument_count, &readings));
    const train_options *own = call->own;
    GS_TRY(gs_size_training(call, &setup, &readings, own->dry_run));
    if (own->dry_run)
        return GS_OK;
    gs_sample *sample;
    GS_TRY(gs_sample_load(job, pool, &setup, &readings, &sample));
    gs_report_census(call, &sample->census, &readings.calendar);
    gs_split split;
    GS_TRY(gs_split_plan(job, pool, &call->options, sample, &sample->labelled, &split));
    gs_checkpoint *checkpoint;
    GS_TRY(gs_begin_resumable(call, "train", NULL, sample, &checkpoint));
    gs_state *model = checkpoint->work;
    gs_trial trial;
    GS_TRY(gs_trial_run(job, pool, &setup, &split, gs_state_group(model, "folds"), NULL, &trial));
    const uint64_t checksum = gs_model_complete(&setup, &split, &trial, model);
    GS_TRY(gs_model_write(job, call->options.output.path, model));
    gs_checkpoint_end(job, checkpoint);
    report_trial(call, sample, &trial);
    gs_result_checksum(call, checksum);
    gs_print(job, "\nwrote %s, checksum %s", call->options.output.path,
             gs_format_checksum(checksum).text);
    return GS_OK;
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
