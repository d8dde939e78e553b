// The classifier `blend`: a weighted sum of the log-odds of several sums of trees.
//
// Extra trees and a booster learn from the labels. With practice rows or categories, an additive
// model joins them, which needs fewer thieves. Another booster learns from the practice rows'
// injected theft, and one hand-made tree passes on the log-odds of the areas' balance. Each part is
// fitted once, with its usual weight; meters that no part saw then set the weights.
//
// Its model holds items 0, 1, ..., each with texts `stage` and `role`, reals `weight` and
// `usual_weight`, and a group `model`.

#include "mpi/stats/strata.h"
#include "mpi/train/additive.h"
#include "mpi/train/boost/settings.h"
#include "mpi/train/forest/table.h"
#include "mpi/train/stage.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/records.h"
#include "src/tree/trees.h"

#include <math.h>
#include <string.h>

typedef enum { FOREST, BOOSTER, ADDITIVE, PRACTICE, BALANCE, ROLES } part_role;
_Static_assert((int)ROLES == GS_STACKED_PARTS, "each role is stacked");

// Inspections are few and were not drawn by lot, so before they have spoken, injected theft counts
// for more than all that is learned from them.
static const struct {
    const char *name;
    double share;
} USUAL[ROLES] = {[FOREST] = {"forest", 1},
                  [BOOSTER] = {"booster", 1},
                  [ADDITIVE] = {"additive", 1},
                  [PRACTICE] = {"practice", 7},
                  [BALANCE] = {"balance", 0}};
// The balance takes this share of all the weight.
static const double BALANCE_SHARE = 0.7;

// These keep a model of five folds under 10 MB, and bound the time that its reasons take.
enum { FOREST_TREES = 130, FOREST_LEAVES = 160, FOREST_ROWS = 40000, DEEPEST = 13 };
enum { MOST_BOOSTED_LEAVES = 15000, PRACTICE_TREES = 170, PRACTICE_LEAVES = 40 };
static const double PRACTICE_RATE = 0.13;
enum { BINS = 63 };
static const double FOREST_BAG = 0.8, FEATURE_SHARE = 0.4;
static const double LEAST_GAIN_ON_INSPECTIONS = 4;

typedef struct {
    int count;
    gs_tree_part parts[GS_MOST_TREE_PARTS];
    gs_mapper mappers[GS_MOST_TREE_PARTS];
    part_role roles[GS_MOST_TREE_PARTS];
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

// ROLES for a part of a model of format version 1.
static part_role role_of(const gs_state *part) {
    const char *name = "";
    gs_error absent;
    gs_state_get_text(part, "role", &name, &absent);
    part_role role = 0;
    while (role < ROLES && strcmp(name, USUAL[role].name) != 0)
        role++;
    return role;
}

static double forest_megabytes(const gs_stage_options *options, double features) {
    return fmin(options->forest.table_megabytes,
                FOREST_ROWS * (features + GS_BYTES_BESIDE_BINS) / 1e6);
}

static gs_status fit_forest(gs_job *job, const gs_training *training, gs_state *model) {
    gs_training own = *training;
    gs_tree_options *tree = &own.options.tree;
    const double features = (double)own.train.table->columns->steps;
    tree->trees = gs_int_or(tree->trees, FOREST_TREES);
    tree->leaves = gs_int_or(tree->leaves, FOREST_LEAVES);
    tree->depth = gs_int_or(tree->depth, DEEPEST);
    tree->bins = gs_int_or(tree->bins, BINS);
    tree->row_sample = gs_real_or(tree->row_sample, FOREST_BAG);
    tree->feature_sample = gs_real_or(tree->feature_sample, fmin(1, GS_CUT_LANES / features));
    own.options.forest.table_megabytes = forest_megabytes(&own.options, features);
    own.is_part = true;
    return gs_extra_trees_stage.fit(job, &own, model);
}

static void give_boosting_defaults(gs_tree_options *tree, double rate, int64_t leaves,
                                   int64_t rounds) {
    if (tree->trees == GS_UNSET)
        tree->learning_rate = gs_real_or(tree->learning_rate, rate);
    tree->leaves = gs_int_or(tree->leaves, leaves);
    tree->trees = gs_int_or(tree->trees, rounds);
    tree->depth = gs_int_or(tree->depth, DEEPEST);
    tree->bins = gs_int_or(tree->bins, BINS);
    tree->feature_sample = gs_real_or(tree->feature_sample, FEATURE_SHARE);
}

// A fixed number of rounds on all rows does better than stopping early on some of them. Only
// learned features bring validation meters, which are the only ones that they did not train on.
static gs_status fit_booster(gs_job *job, const gs_training *training, gs_state *model) {
    gs_training own = *training;
    const int64_t rows = gs_total(job->comm, own.train.count),
                  leaves = llround(gs_by_rows(rows, 31, 63));
    const double rate = gs_by_rows(rows, 0.03, 0.12);
    // Inspections give few thieves and many features, so most small gains are chance.
    if (own.options.tree.min_gain == 0 && gs_any(job->comm, own.practice.count > 0))
        own.options.tree.min_gain = LEAST_GAIN_ON_INSPECTIONS;
    const double rounds =
        gs_by_rows(rows, 10, 25) / gs_real_or(own.options.tree.learning_rate, rate);
    give_boosting_defaults(
        &own.options.tree, rate, leaves,
        llround(fmax(1, fmin(rounds, (double)MOST_BOOSTED_LEAVES / (double)leaves))));
    return gs_gbdt_stage.fit(job, &own, model);
}

static gs_status fit_practice(gs_job *job, const gs_training *training, gs_state *model) {
    gs_training own = *training;
    own.train = training->practice_only ? training->train : training->practice;
    own.validation.count = 0;
    give_boosting_defaults(&own.options.tree, PRACTICE_RATE, PRACTICE_LEAVES, PRACTICE_TREES);
    own.options.tree.min_leaf = gs_int_or(own.options.tree.min_leaf, 40);
    own.options.tree.gradient_floor = gs_real_or(own.options.tree.gradient_floor, 0.4);
    return gs_gbdt_stage.fit(job, &own, model);
}

static gs_status fit_additive(gs_job *job, const gs_training *training, gs_state *model) {
    gs_fit_additive(job->comm, &training->train, training->seed, model);
    return GS_OK;
}

// One tree that gives a column's own value, in steps of a quarter, less that of a usual meter.
static gs_status pass_balance_on(gs_job *job, const gs_training *training, gs_state *model) {
    (void)job;
    const gs_columns *columns = training->train.table->columns;
    enum { RANGES = 64, USUAL_RANGE = 16 };
    const float lowest = -8, width = 0.25f;
    float upper[RANGES], values[RANGES], covers[RANGES];
    for (int r = 0; r < RANGES; r++) {
        upper[r] = lowest + width * (float)(r + 1);
        values[r] = width * (float)(r - USUAL_RANGE);
        covers[r] = 1;
    }
    gs_trees_set_base(gs_state_group(model, "trees"), 0);
    gs_add_step_tree(model, columns, gs_find_balance_column(columns), upper, values, covers, RANGES,
                     USUAL_RANGE);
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

// 0 for a part that these rows do not call for.
static void choose_usual_weights(gs_comm *comm, const gs_training *training,
                                 double weights[ROLES]) {
    const gs_columns *columns = training->train.table->columns;
    int64_t practised[2];
    gs_count_classes(comm, &training->practice, practised);
    const bool real = !training->practice_only, practises = !real || (practised[0] && practised[1]);
    const bool present[ROLES] = {[FOREST] = real,
                                 [BOOSTER] = real,
                                 [PRACTICE] = practises,
                                 [ADDITIVE] = real && columns->kind == GS_NAMED_COLUMNS &&
                                              (practises || has_categories(columns))};
    const double balance = gs_find_balance_column(columns) < columns->steps ? BALANCE_SHARE : 0;
    double total = 0;
    for (part_role role = 0; role < ROLES; role++)
        total += present[role] * USUAL[role].share;
    for (part_role role = 0; role < ROLES; role++)
        weights[role] =
            role == BALANCE ? balance : (1 - balance) * present[role] * USUAL[role].share / total;
}

static gs_status fit_blend(gs_job *job, const gs_training *training, gs_state *model) {
    static gs_status (*const fit[ROLES])(gs_job *, const gs_training *, gs_state *) = {
        fit_forest, fit_booster, fit_additive, fit_practice, pass_balance_on};
    // An unfinished blend of format version 1 has other parts, so its fold begins again.
    while (model->first_child && role_of(gs_state_find_item(model, 0)) == ROLES)
        gs_state_remove(model, model->first_child->name);
    double weights[ROLES];
    choose_usual_weights(job->comm, training, weights);
    int count = 0;
    for (part_role role = 0; role < ROLES; role++) {
        if (weights[role] == 0)
            continue;
        gs_state *part = gs_state_item(model, count++);
        gs_state_put_text(part, "role", USUAL[role].name);
        // A part is finished once it names its stage.
        if (!gs_state_find(part, "stage"))
            GS_TRY(fit[role](job, training, gs_state_group(part, "model")));
        gs_state_remove(gs_state_group(part, "model"), "gain");
        gs_state_put_text(part, "stage", stage_of(&(gs_tree_part){.votes = role == FOREST})->name);
        gs_state_put_real(part, "weight", weights[role]);
        gs_state_put_real(part, "usual_weight", weights[role]);
    }
    return summarise_parts(training->train.table->columns->steps, model, &job->error);
}

static void weigh_parts(gs_comm *comm, const gs_part_scores *meters, int64_t count, gs_state *model,
                        double weights[ROLES]) {
    gs_state *part;
    gs_error absent;
    memset(weights, 0, ROLES * sizeof *weights);
    if (role_of(gs_state_find_item(model, 0)) == ROLES) {
        weights[0] = 1;
        return;
    }
    for (int p = 0; (part = gs_state_find_item(model, p)) && role_of(part) < ROLES; p++)
        gs_state_get_real(part, "usual_weight", &weights[role_of(part)], &absent);
    gs_stack(comm, meters, count, weights);
    for (int p = 0; (part = gs_state_find_item(model, p)) && role_of(part) < ROLES; p++)
        gs_state_put_real(part, "weight", weights[role_of(part)]);
    summarise_parts(gs_state_find(model, "importance") ? gs_state_find(model, "importance")->rows
                                                       : 0,
                    model, &absent);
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

// A blend without roles gives its whole score for each.
static void apply_parts(void *self, const gs_rows *rows, gs_part_scores *out) {
    GS_SCRATCH(scratch);
    const opened_blend *blend = self;
    const bool whole = blend->roles[0] == ROLES;
    float *log_odds = GS_NEW(scratch, float, rows->count);
    if (whole)
        apply_blend(self, rows, log_odds);
    for (int p = 0; p < (whole ? ROLES : blend->count); p++) {
        const int role = whole ? p : (int)blend->roles[p];
        if (!whole)
            blend->mappers[p].apply(blend->mappers[p].self, rows, log_odds);
        for (int64_t i = 0; i < rows->count && role < ROLES; i++)
            out[i].log_odds[role] = log_odds[i];
    }
}

static gs_status open_blend(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                            gs_mapper *mapper, gs_error *error) {
    opened_blend *blend = GS_NEW(pool, opened_blend, 1);
    GS_TRY(read_parts(model, blend->parts, &blend->count, error));
    for (int p = 0; p < blend->count; p++)
        GS_TRY(stage_of(&blend->parts[p])
                   ->open(pool, blend->parts[p].model, inputs, &blend->mappers[p], error));
    for (int p = 0; p < blend->count; p++)
        blend->roles[p] = role_of(gs_state_find_item(model, p));
    *mapper = (gs_mapper){gs_score_column(), blend, apply_blend, apply_parts};
    return GS_OK;
}

// The boosters come after the forest, and take more for each meter.
static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const double gradient_bytes = 48;
    gs_stage_options small = *options;
    small.forest.table_megabytes = forest_megabytes(options, estimate->columns);
    gs_extra_trees_stage.memory(&small, estimate);
    estimate->rates.a_meter += estimate->training_share * (estimate->columns + gradient_bytes);
}

static int list_trees(const gs_state *model, gs_tree_part parts[GS_MOST_TREE_PARTS]) {
    int count;
    gs_error checked_on_opening;
    return read_parts(model, parts, &count, &checked_on_opening) == GS_OK ? count : 0;
}

const gs_stage gs_blend_stage = {
    .name = "blend",
    .traits = GS_PRACTISES | GS_BOUNDS_ITS_TREES,
    .options = GS_BOOSTING_OPTION_NAMES " gradient-floor " GS_FOREST_OPTION_NAMES,
    .fit = fit_blend,
    .open = open_blend,
    .memory = add_memory,
    .trees = list_trees,
    .weigh = weigh_parts,
};
