#include "mpi/api/nilm.h"

#include "src/base/numeric.h"

gs_status gs_call_open_nilm_model(gs_call *call, gs_nilm_model *model) {
    const gs_state *state;
    GS_TRY(gs_call_model(call, &state));
    GS_TRY(gs_nilm_model_open(call->job, call->pool, call->model_name, state, model));
    gs_put_checksum(call->result, "checksum", model->checksum);
    return GS_OK;
}

void gs_warn_of_unused_nilm_options(const gs_call *call, const gs_nilm_method *const *methods,
                                    int count) {
    for (int64_t i = 0; i < call->typed.count; i++) {
        bool used = false;
        for (int m = 0; m < count; m++)
            used |= gs_nilm_method_uses(methods[m], call->typed.items[i].name);
        if (!used)
            gs_warn_of_unused_option(call->job, call->typed.items[i].name,
                                     count > 1 ? "any of these methods" : methods[0]->name);
    }
}

void gs_put_nilm_metrics(json_t *object, const char *key, const double *figures) {
    json_t *metrics = gs_put_object(object, key);
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        gs_put_number(metrics, gs_nilm_figure_names[i].key, figures[i]);
}

static void put_figures(json_t *object, const char *prefix, const gs_nilm_figures *figures) {
    GS_SCRATCH(scratch);
    gs_put_nilm_metrics(object, gs_format(scratch, "%smetrics", prefix), figures->of_model);
    gs_put_nilm_metrics(object, gs_format(scratch, "%szero_metrics", prefix), figures->of_zero);
    gs_put_count(object, gs_format(scratch, "%sscored_steps", prefix), figures->cells);
}

void gs_put_nilm_scores(json_t *object, const char *prefix, const gs_nilm_model *model,
                        const gs_nilm_scores *scores) {
    GS_SCRATCH(scratch);
    put_figures(object, prefix, &scores->mean);
    if (!model->whole_house)
        return;
    json_t *rows = gs_put_array(object, gs_format(scratch, "%sappliances", prefix));
    for (int a = 0; a < model->appliances.count; a++)
        if (scores->of[a].cells) {
            json_t *row = gs_append_object(rows);
            gs_put_text(row, "appliance", model->appliances.items[a]);
            put_figures(row, "", &scores->of[a]);
        }
}

void gs_put_houses(json_t *object, const gs_houses *houses) {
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
        gs_put_count(object, counts[i].key, counts[i].value);
}
