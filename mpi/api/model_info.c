#include "mpi/api/model_info.h"

#include "mpi/api/result.h"
#include "mpi/model/model.h"
#include "mpi/nilm/model.h"
#include "mpi/store/state_file.h"
#include "src/options/value.h"

#include <string.h>

// Passes over the group's arrays and subgroups.
static void put_values(json_t *object, const gs_state *group) {
    for (const gs_state *part = group ? group->first_child : NULL; part; part = part->next) {
        gs_error other_type;
        const char *text;
        int64_t whole;
        double real;
        if (gs_state_get_text(group, part->name, &text, &other_type) == GS_OK)
            gs_put_text(object, part->name, text);
        else if (gs_state_get_int(group, part->name, 0, INT64_MAX, &whole, &other_type) == GS_OK)
            gs_put_count(object, part->name, whole);
        else if (gs_state_get_real(group, part->name, &real, &other_type) == GS_OK)
            gs_put_number(object, part->name, real);
    }
}

static void put_section(json_t *result, const char *key, const gs_state *group) {
    if (group)
        put_values(gs_put_object(result, key), group);
}

// Which side tables the model was trained with decides which options shaped it.
static void recall_side_tables(const gs_model *model, gs_options *options) {
    const char *usual = gs_option_find(gs_clean_option_table, "category")->initial;
    const bool categories = gs_state_find(gs_state_find(model->state, "training"), "categories") ||
                            strcmp(options->clean.category, usual) != 0;
    options->grid =
        (gs_grid_options){.supply = gs_state_find(model->recipe, "needs_supply") ? "" : NULL,
                          .alarms = gs_state_find(model->recipe, "needs_alarms") ? "" : NULL,
                          .categories = categories ? "" : NULL,
                          .customers = gs_state_find(model->recipe, "customers") ? "" : NULL,
                          .events = gs_state_find(model->recipe, "needs_events") ? "" : NULL};
}

static gs_status describe_theft_model(gs_call *call, const char *path, const gs_state *state,
                                      gs_state *options) {
    gs_error *error = &call->job->error;
    gs_model *model;
    GS_TRY(gs_model_open(call->job, call->pool, &call->options, path, state, &model));
    const gs_state *saved = gs_state_find(gs_state_find(state, "training"), "calendar");
    gs_columns calendar;
    GS_TRY(gs_error_within(error, gs_columns_load(call->pool, saved, &calendar, error), path));
    gs_put_number(call->result, "threshold", model->threshold);
    gs_put_trust(call->result, &model->trust);
    gs_put_flag(call->result, "lists_its_meters", model->known);
    gs_put_text(call->result, "period", gs_columns_describe(call->pool, &calendar));
    gs_put_count(call->result, "steps", calendar.steps);
    recall_side_tables(model, &model->setup.options);
    for (const gs_state *option = gs_state_find(state, "options")->first_child; option;
         option = option->next)
        if (gs_setup_uses(&model->setup, option->name))
            gs_state_copy(options, option->name, option);
    return GS_OK;
}

static gs_status describe_nilm_model(gs_call *call, const char *path, const gs_state *state,
                                     gs_state *options) {
    gs_nilm_model model;
    GS_TRY(gs_nilm_model_open(call->job, call->pool, path, state, &model));
    for (const gs_state *option = gs_state_find(state, "options")->first_child; option;
         option = option->next)
        if (gs_nilm_method_uses(model.method, option->name))
            gs_state_copy(options, option->name, option);
    return GS_OK;
}

gs_status gs_describe_model(gs_call *call, const char *path, const gs_file_identity *file) {
    const bool is_checkpoint = file->kind && !strcmp(file->kind, "checkpoint");
    const char *kind = is_checkpoint ? "checkpoint" : "model";
    gs_state *state;
    GS_TRY(gs_state_read(call->job, call->pool, path, kind, &state));
    gs_put_text(call->result, "kind", kind);
    gs_put_checksum(call->result, "checksum", file->checksum);
    put_values(call->result, state);
    put_section(call->result, "run", gs_state_find(state, "identity"));
    if (is_checkpoint)
        return GS_OK;
    gs_state *options = gs_state_create(call->pool);
    const bool is_nilm = gs_state_find(state, "appliance");
    GS_TRY((is_nilm ? describe_nilm_model : describe_theft_model)(call, path, state, options));
    const gs_state *training = gs_state_find(state, "training");
    put_values(call->result, training);
    put_section(call->result, "training", training);
    put_section(call->result, "metrics", gs_state_find(training, "metrics"));
    put_section(call->result, "model_options", options);
    return GS_OK;
}
