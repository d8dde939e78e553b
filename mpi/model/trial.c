#include "mpi/model/trial.h"

#include "mpi/stats/calibration.h"
#include "src/base/random.h"

#include <math.h>
#include <string.h>

typedef struct {
    const gs_setup *setup;
    const gs_split *split;
    gs_state *folds;
    gs_shared_features *shared;
    gs_trial *trial;
    gs_calibration *calibrations;
} trial_work;

static gs_status score_rows(gs_job *job, const gs_training_set *set, const gs_chain *chain,
                            const gs_rows *rows, gs_scored *scored) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    float *log_odds = GS_NEW(scratch, float, rows->count);
    gs_chain_score(chain, rows, log_odds);
    bool finite = true;
    for (int64_t i = 0; i < rows->count; i++) {
        scored[i] =
            (gs_scored){log_odds[i], gs_row_key(rows, i), gs_row_group(rows, i),
                        gs_is_thief(rows, i), .cause = set->data.meters[rows->index[i]].cause};
        finite &= isfinite(log_odds[i]) != 0;
    }
    if (gs_any(job->comm, !finite))
        return GS_FAIL(&job->error, "training diverged: some scores are not numbers; "
                                    "lower the learning rate");
    return GS_OK;
}

static gs_status fit_chain(gs_job *job, const trial_work *work, const gs_training *training,
                           int number) {
    const gs_method *method = &work->setup->method;
    gs_state *model = gs_state_item(work->folds, number);
    if (!work->shared || method->stage_count == 1)
        return gs_chain_fit(job, method, training, model, NULL);
    // Features are filed under all that decides them: every option but the trees', and the rows.
    gs_options options = work->setup->options;
    options.method.name = method->features.name;
    const uint64_t settings =
        gs_options_hash(&options, GS_MODEL_OPTIONS & ~(GS_TREE_OPTIONS | GS_FOREST_OPTIONS));
    const uint64_t key =
        gs_draw(gs_draw(settings, number), gs_total(job->comm, training->validation.count));
    gs_shared_features own = {gs_state_item(work->shared->state, (int64_t)(key >> 1)), 0};
    GS_TRY(gs_chain_fit(job, method, training, model, &own));
    work->shared->seconds_saved += own.seconds_saved;
    return GS_OK;
}

// A lone model is calibrated on its validation meters. Without any, its own odds must do.
static gs_status calibrate_alone(gs_job *job, trial_work *work, const gs_chain *chain,
                                 const gs_fold *fold) {
    GS_SCRATCH(scratch);
    gs_scored *scored = GS_NEW(scratch, gs_scored, fold->validation.count);
    GS_TRY(score_rows(job, work->split->set, chain, &fold->validation, scored));
    work->trial->calibrated = gs_any(job->comm, fold->validation.count > 0);
    work->calibrations[0] = work->trial->calibrated
                                ? gs_calibration_fit(job->comm, scored, fold->validation.count)
                                : gs_calibration_as_is(1 / fold->thief_repeats);
    return GS_OK;
}

static gs_status train_model(gs_job *job, trial_work *work, int number) {
    GS_SCRATCH(scratch);
    const gs_setup *setup = work->setup;
    const gs_training_set *set = work->split->set;
    gs_fold fold;
    GS_TRY(gs_split_fold(job, scratch, setup, work->split, number, &fold));
    const gs_training training = {
        .options = gs_stage_options_of(&setup->options),
        .seed = gs_stream(setup->options.common.seed, "model", number),
        .train = fold.train,
        .validation =
            gs_rows_slice(&fold.stopping, 0, setup->method.stops_early ? fold.stopping.count : 0),
        .unlabelled = set->unlabelled,
        .practice = fold.practice,
        .practice_only = set->learned_from == GS_FROM_PRACTICE};
    GS_TRY(fit_chain(job, work, &training, number));
    const gs_state *model = gs_state_item(work->folds, number);
    gs_chain chain;
    GS_TRY(gs_job_agree(job, gs_chain_open(scratch, &setup->method, model, &set->data.calendar,
                                           &chain, &job->error)));
    gs_trial *trial = work->trial;
    const int64_t first = trial->first[number];
    trial->first[number + 1] = first + fold.test.count;
    memcpy(trial->row + first, fold.test.index, (size_t)fold.test.count * sizeof *trial->row);
    GS_TRY(score_rows(job, set, &chain, &fold.test, trial->scored + first));
    return trial->models == 1 ? calibrate_alone(job, work, &chain, &fold) : GS_OK;
}

// A fold's own meters give its figures, so its calibration comes from the other folds'.
static void calibrate_on_other_folds(gs_comm *comm, trial_work *work, int number) {
    GS_SCRATCH(scratch);
    const gs_trial *trial = work->trial;
    gs_scored *others = GS_NEW(scratch, gs_scored, trial->first[trial->models]);
    int64_t count = 0;
    for (int64_t i = 0; i < trial->first[trial->models]; i++)
        if (i < trial->first[number] || i >= trial->first[number + 1])
            others[count++] = trial->scored[i];
    work->calibrations[number] = gs_calibration_fit(comm, others, count);
}

static void calibrate_scores(trial_work *work, int number) {
    gs_trial *trial = work->trial;
    for (int64_t i = trial->first[number]; i < trial->first[number + 1]; i++)
        trial->scored[i].score = gs_calibrate(&work->calibrations[number], trial->scored[i].score,
                                              trial->scored[i].cause);
}

// Scores that mean nothing reach this AUC about once in forty trials.
static bool is_like_chance(gs_comm *comm, const gs_trial *trial) {
    GS_SCRATCH(scratch);
    const gs_roc_curve roc =
        gs_roc_build(scratch, comm, trial->scored, trial->first[trial->models]);
    return gs_roc_auc(comm, &roc) < 0.5 + 2 * gs_chance_error(roc.thieves, roc.honest);
}

static void finish_model(gs_comm *comm, trial_work *work, int number) {
    gs_trial *trial = work->trial;
    gs_calibration *calibration = &work->calibrations[number];
    if (trial->is_chance)
        calibration->threshold = GS_FLAGS_NO_ONE;
    gs_scored *scored = trial->scored + trial->first[number];
    const int64_t count = trial->first[number + 1] - trial->first[number];
    for (int64_t i = 0; i < count; i++)
        scored[i].flagged = scored[i].score >= calibration->threshold;
    trial->metrics[number] = gs_measure(comm, scored, count);
    gs_state *model = gs_state_item(work->folds, number);
    gs_chain_seal(model);
    gs_calibration_save(calibration, gs_state_group(model, "calibration"));
}

static gs_trial empty_trial(gs_pool *pool, const gs_split *split) {
    return (gs_trial){.models = split->models,
                      .tested = split->models > 1 || split->holdout > 0,
                      .calibrated = true,
                      .metrics = GS_NEW(pool, gs_metrics, split->models),
                      .scored = GS_NEW(pool, gs_scored, split->rows.count),
                      .row = GS_NEW(pool, int64_t, split->rows.count),
                      .first = GS_NEW(pool, int64_t, split->models + 1)};
}

static gs_status train_models(gs_job *job, trial_work *work) {
    GS_SCRATCH(scratch);
    const int models = work->split->models;
    const char *outer_part = job->part;
    for (int k = 0; k < models; k++) {
        if (models > 1)
            job->part = gs_format(scratch, "%s%sfold %d/%d", outer_part ? outer_part : "",
                                  outer_part ? ", " : "", k + 1, models);
        const gs_status status = train_model(job, work, k);
        job->part = outer_part;
        GS_TRY(status);
    }
    return GS_OK;
}

// Cross-validates the lone model's own training meters, with models that are then thrown away.
static gs_status calibrate_on_inner_folds(gs_job *job, trial_work *work) {
    GS_SCRATCH(scratch);
    gs_setup setup = *work->setup;
    setup.options.method.folds = setup.options.method.calibration_folds;
    setup.options.method.holdout = GS_UNSET;
    gs_rows held_out, rest;
    gs_split_test_rows(scratch, work->split, 0, &held_out, &rest);
    rest = gs_without_left_out(scratch, work->split->set, &rest);
    gs_split split;
    if (gs_split_plan(job, scratch, &setup.options, work->split->set, &rest, &split) != GS_OK)
        return GS_OK; // too few of a class
    gs_trial inner = empty_trial(scratch, &split);
    trial_work inner_work = {&setup, &split, gs_state_create(scratch),
                             NULL,   &inner, work->calibrations};
    GS_TRY(train_models(job, &inner_work));
    work->calibrations[0] = gs_calibration_fit(job->comm, inner.scored, inner.first[inner.models]);
    work->trial->calibrated = true;
    return GS_OK;
}

gs_status gs_trial_run(gs_job *job, gs_pool *pool, const gs_setup *setup, const gs_split *split,
                       gs_state *folds, gs_shared_features *shared, gs_trial *trial) {
    GS_SCRATCH(scratch);
    const int models = split->models;
    *trial = empty_trial(pool, split);
    trial_work work = {setup, split, folds, shared, trial, GS_NEW(scratch, gs_calibration, models)};
    GS_TRY(train_models(job, &work));
    if (!trial->calibrated && setup->options.method.calibration_folds != GS_UNSET)
        GS_TRY(calibrate_on_inner_folds(job, &work));
    GS_TIMED(job, GS_PHASE_SCORE);
    for (int k = 0; models > 1 && k < models; k++)
        calibrate_on_other_folds(job->comm, &work, k);
    for (int k = 0; k < models; k++)
        calibrate_scores(&work, k);
    trial->is_chance = is_like_chance(job->comm, trial);
    for (int k = 0; k < models; k++)
        finish_model(job->comm, &work, k);
    trial->overall =
        models > 1 ? gs_measure(job->comm, trial->scored, trial->first[models]) : trial->metrics[0];
    return GS_OK;
}
