#include "mpi/model/explainer.h"

#include "src/forest/vote.h"
#include "src/tree/contributions.h"

const gs_columns *gs_classifier_inputs(const gs_model *model, int number) {
    const gs_chain *chain = &model->chains[number];
    return chain->count > 1 ? &chain->mappers[chain->count - 2].columns : &model->columns;
}

gs_status gs_explainer_open(gs_pool *pool, const gs_model *model, int number,
                            gs_explainer *explainer, gs_error *error) {
    const gs_stage *classifier = model->setup.method.classifier;
    *explainer = (gs_explainer){.inputs = gs_classifier_inputs(model, number)};
    if (classifier->trees)
        explainer->count =
            classifier->trees(gs_model_slot(model, number, "classifier"), explainer->parts);
    explainer->trees = GS_NEW(pool, gs_trees, explainer->count);
    for (int i = 0; i < explainer->count; i++)
        GS_TRY(gs_trees_open(pool, gs_state_find(explainer->parts[i].model, "trees"),
                             explainer->inputs->steps, &explainer->trees[i], error));
    return GS_OK;
}

// A forest's contributions add up to a probability. One factor takes them all to its log-odds.
static void rescale_to_log_odds(double *contributions, int64_t features) {
    const double least_change = 1e-4; // floats cannot tell the slope over less
    double change = 0;
    for (int64_t f = 0; f < features; f++)
        change += contributions[f];
    if (fabs(change) < least_change)
        change = least_change;
    float ends[] = {(float)contributions[features], (float)(contributions[features] + change)};
    gs_to_log_odds(ends, 2);
    for (int64_t f = 0; f < features; f++)
        contributions[f] *= (ends[1] - ends[0]) / change;
    contributions[features] = ends[0];
}

double *gs_explain(gs_pool *pool, const gs_explainer *explainer, const gs_rows *inputs) {
    GS_SCRATCH(scratch);
    const int64_t width = explainer->inputs->steps + 1, count = inputs->count * width;
    double *sums = GS_NEW(pool, double, count), *own = GS_NEW(scratch, double, count);
    for (int p = 0; p < explainer->count; p++) {
        const gs_tree_part *part = &explainer->parts[p];
        if (part->weight == 0)
            continue;
        gs_trees_contributions(&explainer->trees[p], inputs, own);
        for (int64_t i = 0; part->votes && i < inputs->count; i++)
            rescale_to_log_odds(own + i * width, width - 1);
        for (int64_t i = 0; i < count; i++)
            sums[i] += part->weight * own[i];
    }
    return sums;
}

const gs_state *gs_find_pairs(const gs_state *stage, const char *name, int64_t rows) {
    const gs_state *pairs;
    gs_error absent;
    return gs_state_get(stage, name, GS_F64, rows, 2, &pairs, &absent) || !pairs->rows ? NULL
                                                                                       : pairs;
}

// Learned features differ from fold to fold, so then the first model stands for all.
double *gs_gain_shares(gs_pool *pool, const gs_model *model) {
    const int64_t inputs = gs_classifier_inputs(model, 0)->steps;
    double *gains = GS_NEW(pool, double, inputs), total = 0;
    for (int k = 0; k < (model->setup.method.features.stage ? 1 : model->count); k++) {
        const gs_state *importance =
            gs_find_pairs(gs_model_slot(model, k, "classifier"), "importance", inputs);
        if (!importance)
            return NULL;
        for (int64_t f = 0; f < inputs; f++) {
            const double gain = ((const double *)importance->data)[2 * f + 1];
            gains[f] += gain;
            total += gain;
        }
    }
    for (int64_t f = 0; f < inputs && total > 0; f++)
        gains[f] /= total;
    return gains;
}
