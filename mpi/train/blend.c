#include "train/blend.h"

#include "base/numeric.h"
#include "base/random.h"
#include "stats/strata.h"

#include <math.h>
#include <string.h>

// Early stopping on one small set is noisy and wastes its meters. So small data trains a booster on
// each of several inner folds, and averages them; large data needs only one.
enum { INNER_FOLDS = 5, LARGE_DATA_FOLDS = 10, LARGE_DATA_ROWS = 150000, FEWEST_A_FOLD = 5 };
enum { MOST_PARTS = 64 };
static const double FOREST_WEIGHT = 0.5;

typedef struct {
    int count;
    const gs_blend_part *parts;
    gs_mapper *mappers;
} open_blend;

// A part is finished once it has its weight.
static gs_status fit_part(gs_job *job, const gs_stage *stage, const gs_training *training,
                          double weight, gs_state *part) {
    if (gs_state_find(part, "weight"))
        return GS_OK;
    GS_TRY(stage->fit(job, training, gs_state_group(part, "model")));
    gs_state_put_text(part, "stage", stage->name);
    gs_state_put_real(part, "weight", weight);
    return GS_OK;
}

static gs_status fit_boosters(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_strata strata = gs_strata_shuffle(scratch, job->comm, &training->train,
                                               gs_stream(training->seed, "inner folds", 0));
    const bool large = gs_total(job->comm, training->train.count) >= LARGE_DATA_ROWS;
    const int folds = large ? LARGE_DATA_FOLDS : INNER_FOLDS;
    const bool stops_early = training->options->method.validation > 0 &&
                             gs_strata_rarest(&strata) >= folds * FEWEST_A_FOLD;
    const int boosters = stops_early && !large ? folds : 1;
    for (int k = 0; k < boosters; k++) {
        GS_SCRATCH(selections);
        gs_training inner = *training;
        inner.seed = gs_stream(training->seed, "booster", k);
        if (stops_early)
            gs_strata_fold(selections, &training->train, &strata, k, folds, &inner.validation,
                           &inner.train);
        GS_TRY(fit_part(job, &gs_gbdt_stage, &inner, (1 - FOREST_WEIGHT) / boosters,
                        gs_state_item(model, k + 1)));
    }
    return GS_OK;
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
    const gs_state *curve = gs_state_find(parts[count - 1].model, "curve");
    if (curve)
        gs_state_copy(model, "curve", curve);
    return GS_OK;
}

static gs_status fit_blend(gs_job *job, const gs_training *training, gs_state *model) {
    GS_TRY(fit_part(job, &gs_extra_trees_stage, training, FOREST_WEIGHT, gs_state_item(model, 0)));
    GS_TRY(fit_boosters(job, training, model));
    return summarise_parts(training->train.table->columns->steps, model, &job->error);
}

gs_status gs_blend_parts(gs_pool *pool, const gs_state *model, gs_blend_part **parts, int *count,
                         gs_error *error) {
    *parts = GS_NEW(pool, gs_blend_part, MOST_PARTS);
    const gs_state *item;
    for (*count = 0; *count < MOST_PARTS && (item = gs_state_find_item(model, *count)); ++*count) {
        gs_blend_part *part = &(*parts)[*count];
        const char *name;
        GS_TRY(gs_state_get_text(item, "stage", &name, error));
        GS_TRY(gs_state_get_real(item, "weight", &part->weight, error));
        GS_TRY(gs_state_get(item, "model", GS_GROUP, GS_ANY, GS_ANY, &part->model, error));
        part->stage = !strcmp(name, gs_gbdt_stage.name) ? &gs_gbdt_stage : &gs_extra_trees_stage;
        if (strcmp(name, part->stage->name) != 0 || fabs(part->weight) > 1)
            return GS_FAIL(error, "part %d of the blend is not one that it can hold", *count);
    }
    return *count ? GS_OK : GS_FAIL(error, "the blend has no parts");
}

static void apply_blend(void *self, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const open_blend *blend = self;
    float *log_odds = GS_NEW(scratch, float, rows->count);
    for (int p = 0; p < blend->count; p++) {
        blend->mappers[p].apply(blend->mappers[p].self, rows, log_odds);
        for (int64_t i = 0; i < rows->count; i++)
            out[i] = (p ? out[i] : 0) + (float)blend->parts[p].weight * log_odds[i];
    }
}

static gs_status open_parts(gs_pool *pool, const gs_state *model, const gs_calendar *inputs,
                            gs_mapper *mapper, gs_error *error) {
    open_blend *blend = GS_NEW(pool, open_blend, 1);
    gs_blend_part *parts;
    GS_TRY(gs_blend_parts(pool, model, &parts, &blend->count, error));
    blend->parts = parts;
    blend->mappers = GS_NEW(pool, gs_mapper, blend->count);
    for (int p = 0; p < blend->count; p++)
        GS_TRY(parts[p].stage->open(pool, parts[p].model, inputs, &blend->mappers[p], error));
    *mapper = (gs_mapper){gs_score_column(), blend, apply_blend};
    return GS_OK;
}

const gs_stage gs_blend_stage = {"blend", fit_blend, open_parts};
