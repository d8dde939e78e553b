#include "mpi/model/trial.h"

#include "mpi/job/loop.h"
#include "mpi/job/memory_room.h"
#include "mpi/model/chain.h"
#include "mpi/stats/calibration.h"
#include "mpi/train/teams.h"
#include "src/base/numeric.h"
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
    gs_part_scores *parts; // beside the trial's scores, for a classifier that is weighed
} trial_work;

// With `parts`, it fills those, and leaves the scores to add_up_parts.
static gs_status score_rows(gs_job *job, const gs_training_set *set, const gs_chain *chain,
                            const gs_rows *rows, gs_scored *scored, gs_part_scores *parts) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    float *log_odds = GS_NEW(scratch, float, rows->count);
    if (parts)
        gs_chain_score_parts(chain, rows, parts);
    else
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

// In floats, and in the order in which the classifier itself adds them.
static void add_up_parts(const gs_part_scores *parts, const double *weights, int64_t count,
                         gs_scored *scored) {
    for (int64_t i = 0; i < count; i++) {
        float sum = 0;
        for (int p = 0; p < GS_STACKED_PARTS; p++)
            sum += (float)weights[p] * parts[i].log_odds[p];
        scored[i].score = sum;
    }
}

// Weighs the parts of model `number` by these meters, and scores its test meters accordingly.
static void weigh_model(gs_comm *comm, const trial_work *work, int number,
                        const gs_part_scores *meters, int64_t count, double *weights) {
    const gs_trial *trial = work->trial;
    // Injected theft cannot say what anything else is worth.
    const bool real = work->split->set->learned_from != GS_FROM_PRACTICE;
    work->setup->method.classifier->weigh(
        comm, meters, real ? count : 0,
        gs_state_find(gs_state_item(work->folds, number), "classifier"), weights);
    const int64_t first = trial->first[number];
    add_up_parts(work->parts + first, weights, trial->first[number + 1] - first,
                 trial->scored + first);
}

// The trial's items, without those of one fold.
static void *of_other_folds(gs_pool *pool, const gs_trial *trial, int number, const void *items,
                            size_t size, int64_t *count) {
    const int64_t first = trial->first[number], end = trial->first[number + 1],
                  after = trial->first[trial->models] - end;
    char *others = gs_alloc(pool, *count = first + after, size);
    memcpy(others, items, (size_t)first * size);
    memcpy(others + (size_t)first * size, (const char *)items + (size_t)end * size,
           (size_t)after * size);
    return others;
}

static void weigh_on_other_folds(gs_comm *comm, const trial_work *work) {
    for (int k = 0; k < work->trial->models; k++) {
        GS_SCRATCH(scratch);
        int64_t count;
        const gs_part_scores *others =
            of_other_folds(scratch, work->trial, k, work->parts, sizeof *others, &count);
        weigh_model(comm, work, k, others, count, (double[GS_STACKED_PARTS]){0});
    }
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
    gs_part_scores *parts =
        work->parts ? GS_NEW(scratch, gs_part_scores, fold->validation.count) : NULL;
    GS_TRY(score_rows(job, work->split->set, chain, &fold->validation, scored, parts));
    if (parts) {
        double weights[GS_STACKED_PARTS];
        weigh_model(job->comm, work, 0, parts, fold->validation.count, weights);
        add_up_parts(parts, weights, fold->validation.count, scored);
    }
    work->trial->calibrated = gs_any(job->comm, fold->validation.count > 0);
    work->calibrations[0] = work->trial->calibrated
                                ? gs_calibration_fit(job->comm, scored, fold->validation.count)
                                : gs_calibration_as_is(1 / fold->thief_repeats);
    return GS_OK;
}

static gs_training training_of(const trial_work *work, const gs_fold *fold, int number) {
    const gs_setup *setup = work->setup;
    const gs_training_set *set = work->split->set;
    return (gs_training){
        .options = gs_stage_options_of(&setup->options),
        .seed = gs_stream(setup->options.common.seed, "model", number),
        .train = fold->train,
        .validation =
            gs_rows_slice(&fold->stopping, 0, setup->method.stops_early ? fold->stopping.count : 0),
        .unlabelled = set->unlabelled,
        .practice = fold->practice,
        .practice_only = set->learned_from == GS_FROM_PRACTICE};
}

static gs_status test_model(gs_job *job, trial_work *work, const gs_fold *fold, int number) {
    GS_SCRATCH(scratch);
    const gs_training_set *set = work->split->set;
    gs_chain chain;
    GS_TRY(gs_job_agree(job, gs_chain_open(scratch, &work->setup->method,
                                           gs_state_item(work->folds, number), &set->data.calendar,
                                           &chain, &job->error)));
    gs_trial *trial = work->trial;
    const int64_t first = trial->first[number];
    trial->first[number + 1] = first + fold->test.count;
    memcpy(trial->row + first, fold->test.index, (size_t)fold->test.count * sizeof *trial->row);
    GS_TRY(score_rows(job, set, &chain, &fold->test, trial->scored + first,
                      work->parts ? work->parts + first : NULL));
    return trial->models == 1 ? calibrate_alone(job, work, &chain, fold) : GS_OK;
}

static gs_status fit_for_team(gs_job *job, const void *method, const gs_training *training,
                              gs_state *model) {
    return gs_chain_fit(job, method, training, model, NULL);
}

// Trains and tests `count` models at once, from number `first` on. One needs no teams.
static gs_status train_some(gs_job *job, trial_work *work, const gs_teams *teams, int first,
                            int count) {
    GS_SCRATCH(scratch);
    gs_fold *folds = GS_NEW(scratch, gs_fold, count);
    gs_training *trainings = GS_NEW(scratch, gs_training, count);
    gs_state **models = GS_NEW(scratch, gs_state *, count);
    for (int k = 0; k < count; k++) {
        GS_TRY(gs_split_fold(job, scratch, work->setup, work->split, first + k, &folds[k]));
        trainings[k] = training_of(work, &folds[k], first + k);
        models[k] = gs_state_item(work->folds, first + k);
    }
    const gs_fitter fitter = {&work->setup->method, fit_for_team};
    GS_TRY(count > 1 ? gs_teams_fit(job, teams, fitter, trainings, models)
                     : fit_chain(job, work, trainings, first));
    for (int k = 0; k < count; k++)
        GS_TRY(test_model(job, work, &folds[k], first + k));
    return GS_OK;
}

// A fold's own meters give its figures, so its calibration comes from the other folds'.
static void calibrate_on_other_folds(gs_comm *comm, trial_work *work, int number) {
    GS_SCRATCH(scratch);
    int64_t count;
    const gs_scored *others =
        of_other_folds(scratch, work->trial, number, work->trial->scored, sizeof *others, &count);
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

// Teams write no checkpoint. That is safe for the default's own numbers of trees, whose fit takes
// seconds on as many rows as a team may hold.
static int most_teams(gs_job *job, const trial_work *work) {
    const gs_method *method = &work->setup->method;
    const gs_tree_options *tree = &work->setup->options.tree;
    const bool is_brief = method->classifier->traits & GS_BOUNDS_ITS_TREES &&
                          tree->trees == GS_UNSET && tree->leaves == GS_UNSET;
    if (job->comm->size == 1 || work->split->models == 1 || method->features.stage ||
        !method->classifier->trees || (job->checkpointer.write && !is_brief))
        return 1;
    return gs_most_teams(job->comm, work->split->rows.table, gs_find_memory_room(job->comm).bytes);
}

static gs_status train_models(gs_job *job, trial_work *work) {
    GS_SCRATCH(scratch);
    const gs_method *method = &work->setup->method;
    const int models = work->split->models;
    const char *outer_part = job->part;
    work->parts =
        method->classifier->weigh ? GS_NEW(scratch, gs_part_scores, work->split->rows.count) : NULL;
    const int most = most_teams(job, work);
    gs_pool *of_teams = NULL;
    const gs_teams *teams = NULL;
    for (int k = 0, count = 1; k < models; k += count) {
        const int earlier = count;
        const bool is_resumed = gs_state_find_item(work->folds, k) != NULL;
        count = is_resumed ? 1 : (int)gs_min(most, models - k);
        if (count != earlier) {
            GS_TIMED(job, GS_PHASE_FIT);
            gs_pool_destroy(of_teams);
            of_teams = gs_pool_create(scratch);
            teams = count > 1 ? gs_teams_form(of_teams, job->comm, work->split->rows.table, count)
                              : NULL;
        }
        if (count > 1)
            GS_TRY(gs_pause_point(job));
        if (models > 1)
            job->part = gs_format(scratch, "%s%sfold %d%s/%d", outer_part ? outer_part : "",
                                  outer_part ? ", " : "", k + 1,
                                  count > 1 ? gs_format(scratch, "-%d", k + count) : "", models);
        const gs_status status = train_some(job, work, teams, k, count);
        job->part = outer_part;
        GS_TRY(status);
    }
    GS_TIMED(job, GS_PHASE_FIT);
    if (work->parts && models > 1)
        weigh_on_other_folds(job->comm, work);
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
    // Made-up changes cannot say how well the model copes with real ones.
    for (int k = 0; k < models && split->set->learned_from == GS_FROM_PRACTICE; k++)
        memcpy(work.calibrations[k].relief, gs_calibration_as_is(1).relief,
               sizeof work.calibrations->relief);
    for (int k = 0; k < models; k++)
        calibrate_scores(&work, k);
    trial->is_chance = is_like_chance(job->comm, trial);
    for (int k = 0; k < models; k++)
        finish_model(job->comm, &work, k);
    trial->overall =
        models > 1 ? gs_measure(job->comm, trial->scored, trial->first[models]) : trial->metrics[0];
    return GS_OK;
}
