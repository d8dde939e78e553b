// The classifier `blend`: a weighted sum of the log-odds of boosted trees and of extra trees.
// Given practice rows, a booster learns from their injected theft, and real labels decide its
// weight. So they do for the log-odds of the areas' balance, which one hand-made tree passes on.
// With practice rows or categories, an additive model joins in the same way.
// Its model holds items 0, 1, ..., each with a text `stage`, a real `weight` and a group `model`.

#include "mpi/stats/ranking.h"
#include "mpi/stats/strata.h"
#include "mpi/train/stage.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/forest/vote.h"
#include "mpi/train/additive.h"
#include "src/features/records.h"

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

enum { PRACTICE_TREES = 250, PRACTICE_LEAVES = 31, PRACTICE_LEAF_ROWS = 40 };
static const double PRACTICE_RATE = 0.08;
// Before any label: inspections are few, and were not drawn by lot.
static const double USUAL_PRACTICE_WEIGHT = 0.8, USUAL_BALANCE_WEIGHT = 0.7;
static const char BALANCE_COLUMN[] = "balance_log_odds";

// What the parts say of training rows that they did not see.
typedef struct {
    int64_t count;
    int64_t *index; // in the table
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
        unseen->index[unseen->count] = rows->index[i];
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

// The weight of `added` at which the unseen rows rank best, and which then goes into `scores`.
static double mix_in(gs_comm *comm, const unseen_scores *unseen, const float *added, double usual,
                     float *scores) {
    GS_SCRATCH(scratch);
    float *mixed = GS_NEW(scratch, float, unseen->count);
    int64_t thieves = 0;
    for (int64_t i = 0; i < unseen->count; i++)
        thieves += unseen->target[i] > 0.5f;
    thieves = gs_total(comm, thieves);
    double chosen = usual, best = -INFINITY;
    for (int step = 0; thieves && step < WEIGHT_STEPS; step++) {
        const double weight = (double)step / WEIGHT_STEPS;
        for (int64_t i = 0; i < unseen->count; i++)
            mixed[i] = (float)(weight * added[i] + (1 - weight) * scores[i]);
        const double merit = gs_auc(comm, mixed, unseen->target, unseen->count) -
                             WEIGHT_PENALTY * pow(weight - usual, 2) / (double)thieves;
        if (merit > best) {
            best = merit;
            chosen = weight;
        }
    }
    for (int64_t i = 0; i < unseen->count; i++)
        scores[i] = (float)(chosen * added[i] + (1 - chosen) * scores[i]);
    return chosen;
}

static gs_status fit_practice(gs_job *job, const gs_training *training, gs_state *part) {
    gs_training practice = *training;
    practice.train = training->practice_only ? training->train : training->practice;
    practice.validation.count = 0;
    gs_tree_options *tree = &practice.options.tree;
    tree->trees = gs_int_or(tree->trees, PRACTICE_TREES);
    tree->leaves = gs_int_or(tree->leaves, PRACTICE_LEAVES);
    tree->min_leaf = gs_int_or(tree->min_leaf, PRACTICE_LEAF_ROWS);
    tree->learning_rate = gs_real_or(tree->learning_rate, PRACTICE_RATE);
    tree->feature_sample = gs_real_or(tree->feature_sample, 0.4);
    tree->bins = gs_int_or(tree->bins, 63);
    return fit_part(job, &gs_gbdt_stage, &practice, part);
}

// One tree that gives a column's own value, in steps of a quarter, less that of a usual meter.
static void add_passing_tree(const gs_columns *columns, int64_t column, gs_state *part) {
    enum { RANGES = 64, USUAL = 16 };
    const float lowest = -8, width = 0.25f;
    float upper[RANGES], values[RANGES], covers[RANGES];
    for (int r = 0; r < RANGES; r++) {
        upper[r] = lowest + width * (float)(r + 1);
        values[r] = width * (float)(r - USUAL);
        covers[r] = 1;
    }
    gs_state_remove(part, "model");
    gs_state *model = gs_state_group(part, "model");
    gs_trees_set_base(gs_state_group(model, "trees"), 0);
    gs_add_step_tree(model, columns, column, upper, values, covers, RANGES, USUAL);
    gs_state_put_text(part, "stage", gs_gbdt_stage.name);
}

static void give_weight(double *weights, int number, double weight) {
    weights[number] = weight;
    for (int p = 0; p < number; p++)
        weights[p] *= 1 - weight;
}

// Each half of the meters is scored by a model of the other, to find the weight of a model of all.
static gs_status add_additive_part(gs_job *job, const gs_training *training, blending *blend, int number, double *weights) {
    GS_SCRATCH(scratch);
    const gs_table *table = training->train.table;
    const uint64_t stream = gs_stream(training->seed, "additive", 0);
    unseen_scores *unseen = &blend->unseen;
    float *added = GS_NEW(scratch, float, unseen->count), *scores = GS_NEW(scratch, float, unseen->count);
    int64_t *index = GS_NEW(scratch, int64_t, training->train.count);
    for (uint64_t half = 0; half < 2; half++) {
        gs_rows rows = {table, index, 0};
        for (int64_t i = 0; i < training->train.count; i++)
            if ((gs_draw(stream, gs_row_group(&training->train, i)) & 1) != half)
                index[rows.count++] = training->train.index[i];
        gs_state *model = gs_state_create(scratch);
        gs_fit_additive(job->comm, &rows, stream, model);
        gs_mapper mapper;
        GS_TRY(gs_gbdt_stage.open(scratch, model, table->columns, &mapper, &job->error));
        mapper.apply(mapper.self, &(gs_rows){table, unseen->index, unseen->count}, scores);
        for (int64_t i = 0; i < unseen->count; i++)
            if ((gs_draw(stream, table->group[unseen->index[i]]) & 1) == half)
                added[i] = scores[i];
    }
    gs_state *part = gs_state_item(blend->model, number);
    gs_fit_additive(job->comm, &training->train, stream, gs_state_group(part, "model"));
    gs_state_put_text(part, "stage", gs_gbdt_stage.name);
    give_weight(weights, number, mix_in(job->comm, unseen, added, EVEN_WEIGHT, unseen->boosted));
    return GS_OK;
}

// Weighs the latest part against all before it, which so far have the weights in `weights`.
static gs_status weigh_part(gs_job *job, const gs_table *table, blending *blend, int number,
                            double usual, double *weights) {
    GS_SCRATCH(scratch);
    unseen_scores *unseen = &blend->unseen;
    gs_mapper mapper;
    GS_TRY(gs_gbdt_stage.open(scratch, gs_state_find(gs_state_item(blend->model, number), "model"),
                              table->columns, &mapper, &job->error));
    float *added = GS_NEW(scratch, float, unseen->count);
    mapper.apply(mapper.self, &(gs_rows){table, unseen->index, unseen->count}, added);
    give_weight(weights, number, mix_in(job->comm, unseen, added, usual, unseen->boosted));
return GS_OK;
}

static gs_status fit_real_parts(gs_job *job, gs_pool *pool, const gs_training *training,
                                blending *blend, double *weights) {
    GS_TRY(fit_forest(job, pool, training, blend));
    GS_TRY(fit_boosters(job, training, blend));
    weights[0] =
        mix_in(job->comm, &blend->unseen, blend->unseen.forest, EVEN_WEIGHT, blend->unseen.boosted);
    for (int p = 1; p <= blend->boosters; p++)
        weights[p] = (1 - weights[0]) * booster_share(blend, p);
    return GS_OK;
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

static bool has_categories(const gs_columns *columns) {
    bool found = false;
    for (int64_t c = 0; c < columns->steps; c++)
        found |= gs_is_category(columns, c);
    return found;
}

static gs_status fit_blend(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_table *table = training->train.table;
    const int64_t rows = training->train.count;
    blending blend = {.model = model,
                      .unseen = {0, GS_NEW(scratch, int64_t, rows), GS_NEW(scratch, float, rows),
                                 GS_NEW(scratch, float, rows), GS_NEW(scratch, float, rows)}};
    double weights[GS_MOST_TREE_PARTS];
    int count = 0;
    if (!training->practice_only) {
        GS_TRY(fit_real_parts(job, scratch, training, &blend, weights));
        count = blend.boosters + 1;
    }
    int64_t practised[2]; gs_count_classes(job->comm, &training->practice, practised);
if (count && table->columns->kind == GS_NAMED_COLUMNS && (practised[1] || has_categories(table->columns)))
GS_TRY(add_additive_part(job, training, &blend, count++, weights));
    if (training->practice_only || (practised[0] && practised[1])) {
        GS_TRY(fit_practice(job, training, gs_state_item(model, count)));
        GS_TRY(weigh_part(job, table, &blend, count, count ? USUAL_PRACTICE_WEIGHT : 1, weights));
        count++;
    }
    for (int64_t c = 0; table->columns->kind == GS_NAMED_COLUMNS && c < table->columns->steps; c++)
        if (!strcmp(table->columns->names[c], BALANCE_COLUMN)) {
            add_passing_tree(table->columns, c, gs_state_item(model, count));
            GS_TRY(weigh_part(job, table, &blend, count++, USUAL_BALANCE_WEIGHT, weights));
        }
    for (int p = 0; p < count; p++)
        gs_state_put_real(gs_state_item(model, p), "weight", weights[p]);
    return summarise_parts(table->columns->steps, model, &job->error);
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
    .traits = GS_PRACTISES,
    .options = GS_BOOSTING_OPTION_NAMES " gradient-floor " GS_FOREST_OPTION_NAMES " validation",
    .fit = fit_blend,
    .open = open_blend,
    .memory = add_memory,
    .trees = list_trees,
};
