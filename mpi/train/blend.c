#include "train/blend.h"

#include "base/numeric.h"
#include "base/random.h"
#include "forest/vote.h"
#include "stats/ranking.h"
#include "stats/strata.h"

#include <math.h>

// Early stopping on one small set is noisy and wastes its meters. So small data trains a booster on
// each of several inner folds, and then one on all rows; large data needs only one.
enum { INNER_FOLDS = 4, LARGE_DATA_FOLDS = 10, LARGE_DATA_ROWS = 150000, FEWEST_TO_SPLIT = 25 };
enum { SMALL_DATA_LEAVES = 31 };
static const double SMALL_DATA_RATE = 0.025;
// The booster on all rows has more of them than the inner ones, and the ranking goes on improving
// for a while after the log-loss has turned.
static const double REFIT_ROUNDS = 1.6;
enum { FOREST_TREES = 200, WEIGHT_STEPS = 10 };
static const double FOREST_BAG = 0.8, EVEN_WEIGHT = 0.5;
// In AUC times thieves, for a weight that lies 1 from even: few thieves cannot move it far.
static const double WEIGHT_PENALTY = 5;

// What the parts say of training rows that they did not see.
typedef struct {
    int64_t count;
    float *boosted, *forest, *target;
} unseen_scores;

typedef struct {
    gs_state *model;
    gs_trees forest;
    gs_bags bags;
    int boosters;
    bool refitted; // the last booster saw all rows
    unseen_scores unseen;
} blending;

// A part is finished once it names its stage.
static gs_status fit_part(gs_job *job, const gs_stage *stage, const gs_training *training,
                          gs_state *part) {
    if (!gs_state_find(part, "stage"))
        GS_TRY(stage->fit(job, training, gs_state_group(part, "model")));
    gs_state_put_text(part, "stage", stage->name);
    return GS_OK;
}

static gs_status fit_forest(gs_job *job, gs_pool *pool, const gs_training *training,
                            blending *blend) {
    gs_options options = *training->options;
    options.tree.trees = gs_int_or(options.tree.trees, FOREST_TREES);
    options.tree.row_sample = gs_real_or(options.tree.row_sample, FOREST_BAG);
    gs_training own = *training;
    own.options = &options;
    gs_state *part = gs_state_item(blend->model, 0);
    GS_TRY(fit_part(job, &gs_extra_trees_stage, &own, part));
    blend->bags = (gs_bags){own.seed, options.tree.row_sample};
    return gs_trees_open(pool, gs_state_find(gs_state_find(part, "model"), "trees"),
                         own.train.table->columns->steps, &blend->forest, &job->error);
}

static gs_status score_unseen(blending *blend, const gs_state *booster, const gs_rows *rows,
                              gs_error *error) {
    GS_SCRATCH(scratch);
    float *boosted = GS_NEW(scratch, float, rows->count),
          *votes = GS_NEW(scratch, float, rows->count);
    gs_mapper mapper;
    GS_TRY(gs_gbdt_stage.open(scratch, booster, rows->table->columns, &mapper, error));
    mapper.apply(mapper.self, rows, boosted);
    const gs_windows whole_row = {rows->table->columns->steps, 1, 1};
    gs_forest_vote(&blend->forest, &whole_row, &blend->bags, rows, votes, 1);
    unseen_scores *unseen = &blend->unseen;
    for (int64_t i = 0; i < rows->count; i++) {
        if (isnan(votes[i]))
            continue; // every tree saw it
        gs_to_log_odds(&votes[i], 1);
        unseen->forest[unseen->count] = votes[i];
        unseen->boosted[unseen->count] = boosted[i];
        unseen->target[unseen->count++] = gs_row_target(rows, i);
    }
    return GS_OK;
}

// Its rounds follow from those at which the inner boosters stopped.
static gs_status refit_on_all_rows(gs_job *job, const gs_training *training, blending *blend) {
    int64_t rounds = 0;
    for (int k = 1; k <= blend->boosters; k++) {
        const gs_state *booster = gs_state_find(gs_state_find_item(blend->model, k), "model");
        rounds += gs_state_find(gs_state_find(booster, "trees"), "node_count")->rows;
    }
    gs_options options = *training->options;
    options.tree.trees = gs_max(1, llround(REFIT_ROUNDS * (double)rounds / blend->boosters));
    gs_training all = *training;
    all.options = &options;
    blend->refitted = true;
    return fit_part(job, &gs_gbdt_stage, &all, gs_state_item(blend->model, ++blend->boosters));
}

static gs_status fit_inner_boosters(gs_job *job, const gs_training *training,
                                    const gs_strata *strata, int folds, blending *blend) {
    for (int k = 0; k < blend->boosters; k++) {
        GS_SCRATCH(scratch);
        gs_training inner = *training;
        inner.seed = gs_stream(training->seed, "booster", k);
        gs_strata_fold(scratch, &training->train, strata, k, folds, &inner.validation,
                       &inner.train);
        gs_state *part = gs_state_item(blend->model, k + 1);
        GS_TRY(fit_part(job, &gs_gbdt_stage, &inner, part));
        GS_TRY(score_unseen(blend, gs_state_find(part, "model"), &inner.validation, &job->error));
    }
    return GS_OK;
}

static gs_status fit_boosters(gs_job *job, const gs_training *training, blending *blend) {
    GS_SCRATCH(scratch);
    const gs_strata strata = gs_strata_shuffle(scratch, job->comm, &training->train,
                                               gs_stream(training->seed, "inner folds", 0));
    blend->boosters = 1;
    // Learned features bring their own validation meters: the only ones that they did not train on.
    if (gs_any(job->comm, training->validation.count > 0) ||
        training->options->method.validation == 0 || gs_strata_rarest(&strata) < FEWEST_TO_SPLIT)
        return fit_part(job, &gs_gbdt_stage, training, gs_state_item(blend->model, 1));
    if (gs_total(job->comm, training->train.count) >= LARGE_DATA_ROWS)
        return fit_inner_boosters(job, training, &strata, LARGE_DATA_FOLDS, blend);
    blend->boosters = INNER_FOLDS;
    if (training->options->tree.trees != GS_UNSET)
        return fit_inner_boosters(job, training, &strata, INNER_FOLDS, blend);
    gs_options options = *training->options;
    options.tree.leaves = gs_int_or(options.tree.leaves, SMALL_DATA_LEAVES);
    options.tree.learning_rate = gs_real_or(options.tree.learning_rate, SMALL_DATA_RATE);
    gs_training small = *training;
    small.options = &options;
    GS_TRY(fit_inner_boosters(job, &small, &strata, INNER_FOLDS, blend));
    return refit_on_all_rows(job, &small, blend);
}

// The booster that saw all rows counts as much as the inner ones together.
static double booster_share(const blending *blend, int number) {
    if (!blend->refitted)
        return 1.0 / blend->boosters;
    return number == blend->boosters ? 0.5 : 0.5 / (blend->boosters - 1);
}

static double choose_forest_weight(gs_comm *comm, const unseen_scores *unseen) {
    GS_SCRATCH(scratch);
    float *blended = GS_NEW(scratch, float, unseen->count);
    int64_t thieves = 0;
    for (int64_t i = 0; i < unseen->count; i++)
        thieves += unseen->target[i] > 0.5f;
    thieves = gs_total(comm, thieves);
    double chosen = EVEN_WEIGHT, best = -INFINITY;
    for (int step = 0; thieves && step < WEIGHT_STEPS; step++) {
        const double weight = (double)step / WEIGHT_STEPS;
        for (int64_t i = 0; i < unseen->count; i++)
            blended[i] = (float)(weight * unseen->forest[i] + (1 - weight) * unseen->boosted[i]);
        const double merit = gs_auc(comm, blended, unseen->target, unseen->count) -
                             WEIGHT_PENALTY * pow(weight - EVEN_WEIGHT, 2) / (double)thieves;
        if (merit > best) {
            best = merit;
            chosen = weight;
        }
    }
    return chosen;
}

// Each part's gains count as shares of its own total, since the two kinds measure them differently.
static gs_status summarise_parts(int64_t inputs, gs_state *model, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_blend_part *parts;
    int count;
    GS_TRY(gs_blend_parts(scratch, model, &parts, &count, error));
    double(*sum)[2] = gs_state_put(model, "importance", GS_F64, inputs, 2, NULL)->data;
    for (const gs_blend_part *part = parts; part < parts + count; part++) {
        const gs_state *found;
        GS_TRY(gs_state_get(part->model, "importance", GS_F64, inputs, 2, &found, error));
        const double *importance = found->data;
        double total = 0;
        for (int64_t f = 0; f < inputs; f++)
            total += importance[2 * f + 1];
        for (int64_t f = 0; f < inputs; f++) {
            sum[f][0] += importance[2 * f];
            sum[f][1] += total > 0 ? part->weight * importance[2 * f + 1] / total : 0;
        }
    }
    const gs_state *curve = gs_state_find(parts[count > 1].model, "curve");
    if (curve)
        gs_state_copy(model, "curve", curve);
    return GS_OK;
}

static gs_status fit_blend(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const int64_t rows = training->train.count;
    blending blend = {.model = model,
                      .unseen = {0, GS_NEW(scratch, float, rows), GS_NEW(scratch, float, rows),
                                 GS_NEW(scratch, float, rows)}};
    GS_TRY(fit_forest(job, scratch, training, &blend));
    GS_TRY(fit_boosters(job, training, &blend));
    const double forest_weight = choose_forest_weight(job->comm, &blend.unseen);
    for (int p = 0; p <= blend.boosters; p++)
        gs_state_put_real(gs_state_item(model, p), "weight",
                          p ? (1 - forest_weight) * booster_share(&blend, p) : forest_weight);
    return summarise_parts(training->train.table->columns->steps, model, &job->error);
}

const gs_stage gs_blend_stage = {"blend", fit_blend, gs_blend_open};
