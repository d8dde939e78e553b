#include "jobs/nilm_figures.h"

#include "jobs/result.h"
#include "src/page/figure.h"

#include <math.h>

enum { NAME_WIDTH = 12, CELL_WIDTH = 10 };

const gs_nilm_figure_name gs_nilm_figure_names[GS_NILM_FIGURES] = {
    {"mae", "MAE (W)", 2},         {"sae", "SAE", 3},       {"accuracy", "accuracy", 4},
    {"precision", "precision", 3}, {"recall", "recall", 3}, {"f1", "F1", 3}};

void gs_add_nilm_figure(gs_text *line, int width, gs_nilm_figure figure, double value) {
    if (isnan(value))
        gs_text_add(line, "%*s", width, "-");
    else
        gs_text_add(line, "%*.*f", width, gs_nilm_figure_names[figure].decimals, value);
}

json_t *gs_nilm_figures_json(const double *figures) {
    json_t *object = json_object();
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        json_object_set_new(object, gs_nilm_figure_names[i].key, gs_json_number(figures[i]));
    return object;
}

static void add_row(gs_text *table, const char *name, const double *figures) {
    gs_text_add(table, "\n%-*s", NAME_WIDTH, name);
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        gs_add_nilm_figure(table, CELL_WIDTH, i, figures[i]);
}

void gs_report_nilm_figures(gs_call *call, const char *prefix, const char *heading,
                            const char *method, const gs_nilm_figures *figures) {
    GS_SCRATCH(scratch);
    gs_text table = {.pool = scratch};
    gs_text_add(&table, "%s, %s steps:\n%*s", heading, gs_amount((double)figures->cells).text,
                NAME_WIDTH, "");
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        gs_text_add(&table, "%*s", CELL_WIDTH, gs_nilm_figure_names[i].title);
    add_row(&table, method, figures->of_model);
    add_row(&table, "always zero", figures->of_zero);
    gs_print(call->job, "%s", table.bytes);
    json_object_set_new(call->result, gs_format(scratch, "%smetrics", prefix),
                        gs_nilm_figures_json(figures->of_model));
    json_object_set_new(call->result, gs_format(scratch, "%szero_metrics", prefix),
                        gs_nilm_figures_json(figures->of_zero));
    json_object_set_new(call->result, gs_format(scratch, "%sscored_steps", prefix),
                        json_integer(figures->cells));
}

void gs_result_houses(gs_call *call, const gs_houses *houses) {
    const gs_quirks *quirks = &houses->quirks;
    const struct {
        const char *key;
        int64_t value;
    } counts[] = {{"houses", houses->house_count}, {"step_seconds", houses->request.step},
                  {"readings", quirks->readings},  {"unsorted", quirks->unsorted},
                  {"repeated", quirks->repeated},  {"clock_changes", quirks->clock_changes},
                  {"outages", quirks->outages},    {"spikes", quirks->spikes},
                  {"stuck_steps", quirks->stuck}};
    for (int i = 0; i < GS_COUNT(counts); i++)
        json_object_set_new(call->result, counts[i].key, json_integer(counts[i].value));
}
