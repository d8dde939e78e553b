#include "mpi/report/model_page.h"

#include "mpi/model/explainer.h"
#include "src/evidence/reasons.h"
#include "src/features/selection.h"

enum { MOST_BARS = 15 };

// One of a stage's optional arrays of pairs; null if it is absent or empty.
static const gs_state *find_pairs(const gs_state *stage, const char *name, int64_t rows) {
    const gs_state *pairs;
    gs_error absent;
    return gs_state_get(stage, name, GS_F64, rows, 2, &pairs, &absent) || !pairs->rows ? NULL
                                                                                       : pairs;
}

// Learned features differ from fold to fold, so then the first model stands for all.
static double *sum_gains(gs_pool *pool, const gs_model *model, const gs_columns *inputs,
                         double *total) {
    double *gains = GS_NEW(pool, double, inputs->steps);
    for (int k = 0; k < (model->setup.method.features.stage ? 1 : model->count); k++) {
        const gs_state *importance =
            find_pairs(gs_model_slot(model, k, "classifier"), "importance", inputs->steps);
        for (int64_t f = 0; importance && f < inputs->steps; f++) {
            const double gain = ((const double *)importance->data)[2 * f + 1];
            gains[f] += gain;
            *total += gain;
        }
    }
    return gains;
}

static void add_importance(gs_page *page, const gs_model *model) {
    const gs_columns *inputs = gs_classifier_inputs(model, 0);
    double total = 0, *gains = sum_gains(page->pool, model, inputs, &total), shares[MOST_BARS];
    const char *names[MOST_BARS];
    int count = 0;
    for (double gain; count < MOST_BARS; count++) {
        const int64_t f = gs_take_largest(gains, inputs->steps, &gain);
        if (!(gain > 0))
            break;
        names[count] = gs_feature_title(page->pool, gs_column_name(page->pool, inputs, f));
        shares[count] = gain / total;
    }
    if (!count) {
        gs_page_text(page, "This model gives no feature importance.");
        return;
    }
    gs_page_text(page,
                 "Feature importance: each feature's share of what the trees' splits gained.");
    gs_page_bars(page, names, shares, count);
}

static gs_line loss_line(gs_pool *pool, const gs_state *curve, int validation) {
    double *x = GS_NEW(pool, double, curve->rows), *y = GS_NEW(pool, double, curve->rows);
    for (int64_t step = 0; step < curve->rows; step++) {
        x[step] = (double)step + 1;
        y[step] = ((const double *)curve->data)[2 * step + validation];
    }
    return (gs_line){NULL, x, y, curve->rows, GS_LINE_THIN, validation};
}

static void add_learning_chart(gs_page *page, const gs_model *model, int stage) {
    GS_SCRATCH(scratch);
    const gs_method *method = &model->setup.method;
    gs_line *lines = GS_NEW(scratch, gs_line, 2 * model->count);
    int count = 0;
    for (int k = 0; k < model->count; k++) {
        const gs_state *curve =
            find_pairs(gs_model_slot(model, k, method->slots[stage]), "curve", GS_ANY);
        for (int validation = 0; curve && validation < 2; validation++)
            lines[count++] = loss_line(scratch, curve, validation);
    }
    if (!count)
        return;
    lines[0].name = "training meters";
    lines[1].name = isnan(lines[1].y[0]) ? NULL : "validation meters";
    const gs_chart chart = {gs_format(scratch, "Learning curve of %s", method->stages[stage]->name),
                            {"rounds of training"},
                            {"loss"},
                            lines,
                            count};
    gs_page_chart(page, &chart, model->count > 1 ? "Each fold has lines of its own." : NULL);
}

void gs_page_model(gs_page *page, const gs_model *model) {
    gs_page_section(page, "What the model learned");
    add_importance(page, model);
    gs_page_begin_row(page);
    for (int stage = 0; stage < model->setup.method.stage_count; stage++)
        add_learning_chart(page, model, stage);
    gs_page_end_row(page);
}
