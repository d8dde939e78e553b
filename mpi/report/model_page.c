#include "mpi/report/model_page.h"

#include "mpi/model/explainer.h"
#include "src/evidence/reasons.h"
#include "src/features/selection.h"

enum { MOST_BARS = 15 };

static void add_importance(gs_page *page, const gs_model *model) {
    const gs_columns *inputs = gs_classifier_inputs(model, 0);
    double *gains = gs_gain_shares(page->pool, model), shares[MOST_BARS];
    const char *names[MOST_BARS];
    int count = 0;
    for (double gain; gains && count < MOST_BARS; count++) {
        const int64_t f = gs_take_largest(gains, inputs->steps, &gain);
        if (!(gain > 0))
            break;
        names[count] = gs_feature_title(page->pool, gs_column_name(page->pool, inputs, f));
        shares[count] = gain;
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
            gs_find_pairs(gs_model_slot(model, k, method->slots[stage]), "curve", GS_ANY);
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
