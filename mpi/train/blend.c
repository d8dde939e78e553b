// The classifier `blend`: a weighted sum of the log-odds of boosted trees and of extra trees.
// Its model holds items 0, 1, ..., each with a text `stage`, a real `weight` and a group `model`.

#include "mpi/stats/ranking.h"
#include "mpi/stats/strata.h"
#include "mpi/train/stage.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/forest/vote.h"

#include <math.h>
#include <string.h>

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

typedef struct {
    int count;
    gs_tree_part parts[GS_MOST_TREE_PARTS];
    gs_mapper mappers[GS_MOST_TREE_PARTS];
} opened_blend;

static const gs_stage *stage_of(const gs_tree_part *part) {
    return part->votes ? &gs_extra_trees_stage : &gs_gbdt_stage;
}

// Checks the list, but not the parts' own models.
static gs_status read_parts(const gs_state *model, gs_tree_part *parts, int *count,
                            gs_error *error) {
    const gs_state *item;
    for (*count = 0; *count < GS_MOST_TREE_PARTS && (item = gs_state_find_item(model, *count));
         ++*count) {
        gs_tree_part *part = &parts[*count];
        const char *name;
        GS_TRY(gs_state_get_text(item, "stage", &name, error));
        GS_TRY(gs_state_get_real(item, "weight", &part->weight, error));
        GS_TRY(gs_state_get(item, "model", GS_GROUP, GS_ANY, GS_ANY, &part->model, error));
        part->votes = strcmp(name, gs_gbdt_stage.name) != 0;
        if (strcmp(name, stage_of(part)->name) != 0 || fabs(part->weight) > 1)
            return GS_FAIL(error, "part %d of the blend is not one that it can hold", *count);
    }
    return *count ? GS_OK : GS_FAIL(error, "the blend has no parts");
}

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
    gs_training own = *training;
    gs_tree_options *tree = &own.options.tree;
    tree->trees = gs_int_or(tree->trees, FOREST_TREES);
    tree->row_sample = gs_real_or(tree->row_sample, FOREST_BAG);
    gs_state *part = gs_state_item(blend->model, 0);
    GS_TRY(fit_part(job, &gs_extra_trees_stage, &own, part));
    blend->bags = (gs_bags){own.seed, tree->row_sample};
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
    gs_training all = *training;
    all.options.tree.trees = gs_max(1, llround(REFIT_ROUNDS * (double)rounds / blend->boosters));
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
    if (gs_any(job->comm, training->validation.count > 0) || !training->options.may_validate ||
        gs_strata_rarest(&strata) < FEWEST_TO_SPLIT)
        return fit_part(job, &gs_gbdt_stage, training, gs_state_item(blend->model, 1));
    if (gs_total(job->comm, training->train.count) >= LARGE_DATA_ROWS)
        return fit_inner_boosters(job, training, &strata, LARGE_DATA_FOLDS, blend);
    blend->boosters = INNER_FOLDS;
    if (training->options.tree.trees != GS_UNSET)
        return fit_inner_boosters(job, training, &strata, INNER_FOLDS, blend);
    gs_training small = *training;
    gs_tree_options *tree = &small.options.tree;
    tree->leaves = gs_int_or(tree->leaves, SMALL_DATA_LEAVES);
    tree->learning_rate = gs_real_or(tree->learning_rate, SMALL_DATA_RATE);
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
    gs_tree_part parts[GS_MOST_TREE_PARTS];
    int count;
    GS_TRY(read_parts(model, parts, &count, error));
    double(*sum)[2] = gs_state_put(model, "importance", GS_F64, inputs, 2, NULL)->data;
    for (const gs_tree_part *part = parts; part < parts + count; part++) {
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

static void apply_blend(void *self, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const opened_blend *blend = self;
    float *log_odds = GS_NEW(scratch, float, rows->count);
    memset(out, 0, (size_t)rows->count * sizeof *out);
    for (int p = 0; p < blend->count; p++) {
        if (blend->parts[p].weight == 0)
            continue;
        blend->mappers[p].apply(blend->mappers[p].self, rows, log_odds);
        for (int64_t i = 0; i < rows->count; i++)
            out[i] += (float)blend->parts[p].weight * log_odds[i];
    }
}

static gs_status open_blend(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                            gs_mapper *mapper, gs_error *error) {
    opened_blend *blend = GS_NEW(pool, opened_blend, 1);
    GS_TRY(read_parts(model, blend->parts, &blend->count, error));
    for (int p = 0; p < blend->count; p++)
        GS_TRY(stage_of(&blend->parts[p])
                   ->open(pool, blend->parts[p].model, inputs, &blend->mappers[p], error));
    *mapper = (gs_mapper){gs_score_column(), blend, apply_blend};
    return GS_OK;
}

// The boosters come after the forest, and take more for each meter.
static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const double gradient_bytes = 48;
    gs_extra_trees_stage.memory(options, estimate);
    estimate->rates.a_meter += estimate->training_share * (estimate->columns + gradient_bytes);
}

static int list_trees(const gs_state *model, gs_tree_part parts[GS_MOST_TREE_PARTS]) {
    int count;
    gs_error checked_on_opening;
    return read_parts(model, parts, &count, &checked_on_opening) == GS_OK ? count : 0;
}

const gs_stage gs_blend_stage = {
    .name = "blend",
    .options = GS_BOOSTING_OPTION_NAMES " gradient-floor " GS_FOREST_OPTION_NAMES " validation",
    .fit = fit_blend,
    .open = open_blend,
    .memory = add_memory,
    .trees = list_trees,
};
