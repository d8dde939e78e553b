// The boosted classifiers. Beside `curve` and `importance`, a model holds the sum `trees`, and
// `gain` F32 [nodes]: how much each split lowered the loss.
#include "mpi/job/loop.h"
#include "mpi/train/boost/booster.h"
#include "src/base/numeric.h"
#include "src/tree/predict.h"

#include <stdio.h>

typedef struct {
    gs_booster booster;
    gs_state *model;
    int64_t best_rounds, kept_rounds; // by validation loss; all so far if there is none
    double best_loss;
} fitting;

// Counts a finished round, and ends the fit if the best one lies too far back. On few rows the best
// often comes early by chance, so later rounds are kept while they are about as good.
static void follow_validation(fitting *fit, double loss, gs_pace *pace) {
    pace->done++;
    if (isnan(loss) || loss < fit->best_loss) {
        fit->best_loss = loss;
        fit->best_rounds = pace->done;
    }
    if (!(loss > fit->best_loss * (1 + fit->booster.settings.loss_noise)))
        fit->kept_rounds = pace->done;
    if (pace->done - fit->best_rounds >= fit->booster.settings.patience)
        pace->total = pace->done;
}

static gs_status add_tree(gs_job *job, void *self, gs_pace *pace) {
    GS_SCRATCH(scratch);
    fitting *fit = self;
    const gs_boosted_tree tree = gs_boost_round(scratch, &fit->booster, pace->done);
    for (int64_t n = 0; n < tree.count; n++)
        if (!isfinite(tree.nodes[n].value))
            return GS_FAIL(&job->error, "boosting diverged; lower --learning-rate");
    gs_trees_append(gs_state_group(fit->model, "trees"),
                    &(gs_tree){tree.nodes, (int32_t)tree.count}, 1);
    gs_state_append(fit->model, "gain", GS_F32, tree.count, 1, tree.gains);
    gs_state_append(fit->model, "curve", GS_F64, 1, 2, tree.losses);
    const bool validated = !isnan(tree.losses[1]);
    snprintf(pace->note, sizeof pace->note, "%s loss %.4g", validated ? "validation" : "training",
             tree.losses[validated]);
    follow_validation(fit, tree.losses[1], pace);
    return GS_OK;
}

static gs_status open_trees(gs_pool *pool, const gs_state *model, int64_t features, gs_trees *trees,
                            gs_error *error) {
    return gs_trees_open(pool, gs_state_find(model, "trees"), features, trees, error);
}

// Restores the scores and the early stopping from the rounds that the model holds, if any.
static gs_status resume(fitting *fit, const gs_training *training, gs_pace *pace, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_booster *booster = &fit->booster;
    if (!fit->model->first_child) {
        gs_trees_set_base(gs_state_group(fit->model, "trees"), booster->base);
        gs_state_put(fit->model, "gain", GS_F32, 0, 1, NULL);
        gs_state_put(fit->model, "curve", GS_F64, 0, 2, NULL);
    }
    gs_trees trees;
    const gs_state *curve, *gain;
    GS_TRY(open_trees(scratch, fit->model, booster->bins.features, &trees, error));
    GS_TRY(gs_state_get(fit->model, "gain", GS_F32, gs_trees_node_count(&trees), 1, &gain, error));
    GS_TRY(gs_state_get(fit->model, "curve", GS_F64, trees.count, 2, &curve, error));
    for (int64_t round = 0; round < curve->rows; round++)
        follow_validation(fit, ((const double *)curve->data)[2 * round + 1], pace);
    const float *gains = gain->data;
    for (const gs_tree *tree = trees.tree; tree < trees.tree + trees.count; gains += tree++->count)
        gs_note_gains(&booster->features, tree, gains);
    gs_trees_predict(&trees, &training->train, booster->train.scored.scores);
    gs_trees_predict(&trees, &training->validation, booster->validation.scored.scores);
    return GS_OK;
}

// Drops the rounds not kept, undoes the class weight, and sums up the splits by feature.
static gs_status finish(const fitting *fit, gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_booster *booster = &fit->booster;
    gs_state *group = gs_state_find(fit->model, "trees"), *gain = gs_state_find(fit->model, "gain");
    gs_trees_keep(group, fit->kept_rounds);
    gs_trees_set_base(group, booster->base - log(booster->settings.thief_weight));
    gs_trees trees;
    GS_TRY(open_trees(scratch, fit->model, booster->bins.features, &trees, error));
    gain->rows = gs_trees_node_count(&trees);
    double(*importance)[2] =
        gs_state_put(fit->model, "importance", GS_F64, trees.features, 2, NULL)->data;
    const float *node_gain = gain->data;
    for (const gs_tree *tree = trees.tree; tree < trees.tree + trees.count; tree++)
        for (int32_t n = 0; n < tree->count; n++, node_gain++)
            if (tree->nodes[n].feature != GS_LEAF) {
                importance[tree->nodes[n].feature][0]++;
                importance[tree->nodes[n].feature][1] += *node_gain;
            }
    return GS_OK;
}

static gs_status fit_boosted(gs_job *job, gs_booster_kind kind, const gs_training *training,
                             gs_state *model) {
    if (gs_state_find(model, "importance"))
        return GS_OK; // finished before the job was stopped
    GS_SCRATCH(scratch);
    fitting fit = {.model = model, .best_loss = INFINITY};
    GS_TRY(gs_booster_prepare(scratch, job, kind, training, &fit.booster));
    gs_pace pace = {.total = fit.booster.settings.rounds};
    GS_TRY(gs_job_agree(job, resume(&fit, training, &pace, &job->error)));
    const gs_learner learner = {.title = "boosting", .self = &fit, .step = add_tree};
    GS_TRY(gs_run_learner(job, &learner, &pace));
    return finish(&fit, &job->error);
}

static gs_status fit_gbdt(gs_job *job, const gs_training *training, gs_state *model) {
    return fit_boosted(job, GS_GBDT, training, model);
}

static gs_status fit_xgb(gs_job *job, const gs_training *training, gs_state *model) {
    return fit_boosted(job, GS_XGB, training, model);
}

static gs_status fit_adaboost(gs_job *job, const gs_training *training, gs_state *model) {
    return fit_boosted(job, GS_ADABOOST, training, model);
}

static void apply_boosted(void *predictor, const gs_rows *rows, float *out) {
    gs_predict(predictor, rows, out);
}

static gs_status open_boosted(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                              gs_mapper *mapper, gs_error *error) {
    gs_trees trees;
    GS_TRY(open_trees(pool, model, inputs->steps, &trees, error));
    gs_predictor *predictor = GS_NEW(pool, gs_predictor, 1);
    *predictor = gs_predictor_create(pool, &trees);
    *mapper = (gs_mapper){gs_score_column(), predictor, apply_boosted};
    return GS_OK;
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const double gradient_bytes = 48;    // of a row
    const double histogram_bytes = 2048; // of a feature in a leaf
    const double leaves = (double)gs_int_or(options->tree.leaves, 63);
    estimate->rates.a_rank += fmin(leaves * estimate->columns * histogram_bytes, 200e6);
    // The bins are kept by row and by column.
    estimate->rates.a_meter += estimate->training_share * (2 * estimate->columns + gradient_bytes);
}

static int list_trees(const gs_state *model, gs_tree_part parts[GS_MOST_TREE_PARTS]) {
    parts[0] = (gs_tree_part){.model = model, .weight = 1};
    return 1;
}

const gs_stage gs_gbdt_stage = {
    .name = "gbdt",
    .traits = GS_STOPS_EARLY,
    .options = GS_BOOSTING_OPTION_NAMES " gradient-floor",
    .fit = fit_gbdt,
    .open = open_boosted,
    .memory = add_memory,
    .trees = list_trees,
};

const gs_stage gs_xgb_stage = {
    .name = "xgb",
    .traits = GS_STOPS_EARLY,
    .options = GS_BOOSTING_OPTION_NAMES " gradient-floor",
    .fit = fit_xgb,
    .open = open_boosted,
    .memory = add_memory,
    .trees = list_trees,
};

const gs_stage gs_adaboost_stage = {
    .name = "adaboost",
    .traits = GS_STOPS_EARLY,
    .options = GS_BOOSTING_OPTION_NAMES,
    .fit = fit_adaboost,
    .open = open_boosted,
    .memory = add_memory,
    .trees = list_trees,
};
