#include "mpi/api/listing.h"
#include "mpi/api/result.h"
#include "mpi/model/fit.h"
#include "mpi/report/report.h"

typedef struct {
    const char *output, *suspects, *report;
    int64_t top;
    bool dry_run;
} train_options;

#define AT(member) offsetof(train_options, member)
static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_MODEL),
    {"suspects", GS_OUTPUT_PATH, AT(suspects), "FILE",
     .help = "also write the list that score would give for this input"},
    GS_REPORT_OPTION(AT(report)),
    GS_TOP_OPTION(AT(top)),
    GS_DRY_RUN_OPTION(AT(dry_run)),
    {0},
};

static void put_fit(gs_call *call, const gs_fit *fit) {
    const gs_trial *trial = &fit->trial;
    gs_warn(call->job, gs_trust_warning(call->pool, &fit->trust));
    gs_put_trust(call->result, &fit->trust);
    json_t *gaps = gs_put_object(call->result, "gap_check");
    gs_put_number(gaps, "auc", fit->gaps.auc);
    gs_put_flag(gaps, "leaks", fit->gaps.leaks);
    if (!trial->tested)
        return;
    gs_put_performance(call->result, &trial->overall, trial->metrics, trial->models);
    gs_put_attacks(call, trial->scored, trial->row, trial->first[trial->models],
                   fit->split.set->data.meters);
}

static gs_status write_report(gs_call *call, const char *path, const gs_inspection *inspection,
                              const gs_trial *trial) {
    static const char *const BASES[] = {
        [GS_FROM_LABELS] = "On held-out meters",
        [GS_FROM_INSPECTIONS] = "On held-out inspections, which need not be like other meters",
        [GS_FROM_THIEVES] = "On held-out thieves, against meters that were never inspected",
        [GS_FROM_PRACTICE] =
            "On injected theft in held-out meters; real theft may be harder to find"};
    const gs_performance performance = {BASES[inspection->trust.learned_from], trial->overall,
                                        gs_ranking_curve_of(call->pool, call->job->comm,
                                                            trial->scored,
                                                            trial->first[trial->models])};
    return gs_report_write(call->job, path, "Training report", inspection,
                           trial->tested ? &performance : NULL);
}

// Scores the training set with the new model, just as `score` would score the input.
static gs_status list_suspects(gs_call *call, const gs_fit *fit) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const train_options *own = call->own;
    const gs_training_set *set = fit->split.set;
    const gs_visit_plan plan = gs_plain_plan(own->top);
    gs_model *model;
    gs_scoring *scoring;
    gs_inspection *inspection = GS_NEW(pool, gs_inspection, 1);
    GS_TRY(gs_model_open(job, pool, &call->options, own->output ? own->output : "the new model",
                         fit->model, &model));
    {
        // Training has already told of the further tables.
        GS_QUIET(job);
        GS_TRY(gs_scoring_open(job, pool, model, set->readings, GS_EVERY_METER, &scoring));
    }
    GS_TRY(gs_inspection_score(job, pool, scoring, gs_is_as_of(set->recipe) ? NULL : &set->data,
                               &plan, inspection));
    GS_TRY(gs_inspection_rank(job, pool, own->report, inspection));
    if (own->suspects)
        GS_TRY(gs_call_add_list(call, inspection, own->suspects));
    return own->report ? write_report(call, own->report, inspection, &fit->trial) : GS_OK;
}

static gs_status fit_and_write(gs_call *call, const gs_setup *setup, const gs_training_set *set) {
    gs_job *job = call->job;
    const train_options *own = call->own;
    gs_checkpoint *checkpoint;
    GS_TRY(gs_training_checkpoint_begin(job, call->pool, "train", &setup->options, NULL, set,
                                        &checkpoint));
    gs_fit fit;
    GS_TRY(gs_fit_model(job, call->pool, setup, set, checkpoint->work, &fit));
    GS_TRY(gs_call_add_model(call, fit.model, fit.checksum, own->output));
    put_fit(call, &fit);
    if (own->suspects || own->report)
        GS_TRY(list_suspects(call, &fit));
    gs_checkpoint_end(job, checkpoint);
    return GS_OK;
}

static gs_status train(gs_call *call) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const train_options *own = call->own;
    GS_TRY(gs_training_resume_as_begun(job, &call->options));
    gs_setup setup;
    GS_TRY(gs_setup_resolve(pool, &call->options, call->options.method.name, NULL, &call->typed,
                            NULL, &setup, &job->error));
    call->options = setup.options;
    gs_warn_of_unused_options(job, &(const gs_setup *){&setup}, 1);
    gs_source readings;
    gs_size_estimate estimate;
    call->input.only_size = own->dry_run;
    GS_TRY(gs_input_open(job, pool, &call->options, &call->input, &readings));
    GS_TRY(gs_size_training(job, pool, &setup, &readings, own->dry_run ? &estimate : NULL));
    if (own->dry_run) {
        gs_put_size_estimate(call->result, &estimate, &readings.calendar);
        return GS_OK;
    }
    gs_training_set *set;
    GS_TRY(gs_training_set_load(job, pool, &setup, &readings, &set));
    gs_note_input(call, &set->census, &readings.calendar);
    return fit_and_write(call, &setup, set);
}

const gs_operation gs_train_operation = {
    .name = "train",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(train_options),
    .run = train,
};
