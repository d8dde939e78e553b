#include "inspect/explainer.h"

#include "forest/vote.h"
#include "train/blend.h"
#include "tree/contributions.h"

const gs_calendar *gs_classifier_inputs(const gs_model *model, int number) {
    const gs_chain *chain = &model->chains[number];
    return chain->count > 1 ? &chain->mappers[chain->count - 2].columns : &model->columns;
}

gs_status gs_explainer_open(gs_pool *pool, const gs_model *model, int number,
                            gs_explainer *explainer, gs_error *error) {
    gs_blend_part whole = {model->setup.method.classifier->stage, 1,
                           gs_model_slot(model, number, "classifier")};
    gs_blend_part *parts = &whole;
    const gs_family family = model->setup.method.classifier->family;
    int count = family == GS_BOOSTER || family == GS_FOREST;
    if (family == GS_BLEND)
        GS_TRY(gs_blend_parts(pool, whole.model, &parts, &count, error));
    *explainer = (gs_explainer){gs_classifier_inputs(model, number), count,
                                GS_NEW(pool, gs_tree_part, count)};
    for (int i = 0; i < count; i++) {
        gs_tree_part *part = &explainer->parts[i];
        *part =
            (gs_tree_part){gs_classifier_family(parts[i].stage), parts[i].weight, parts[i].model};
        GS_TRY(gs_trees_open(pool, gs_state_find(part->state, "trees"), explainer->inputs->steps,
                             &part->trees, error));
    }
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
        gs_trees_contributions(&part->trees, inputs, own);
        for (int64_t i = 0; part->family == GS_FOREST && i < inputs->count; i++)
            rescale_to_log_odds(own + i * width, width - 1);
        for (int64_t i = 0; i < count; i++)
            sums[i] += part->weight * own[i];
    }
    return sums;
}
