#include "mpi/model/model.h"

#include "src/base/random.h"

#include <math.h>
#include <string.h>

enum { MOST_MODELS = 100 };

static uint64_t learned_checksum(const gs_state *state) {
    return gs_draw(gs_state_hash(gs_state_find(state, "recipe")),
                   gs_state_hash(gs_state_find(state, "folds")));
}

static void save_summary(const gs_training_set *set, const gs_trial *trial, gs_state *summary) {
    gs_columns_save(&set->readings->calendar, gs_state_group(summary, "calendar"));
    gs_state_put_int(summary, "meters", set->census.meters);
    gs_state_put_int(summary, "thieves", set->census.thieves);
    gs_state_put_int(summary, "unlabelled", set->census.unlabelled);
    gs_state_put_int(summary, "missing", set->census.missing);
    for (int m = 0; trial->tested && m < GS_METRICS; m++)
        if (isfinite(trial->mean.value[m]))
            gs_state_put_real(gs_state_group(summary, "metrics"), gs_metric_names[m].key,
                              trial->mean.value[m]);
}

uint64_t gs_model_complete(const gs_setup *setup, const gs_split *split, const gs_trial *trial,
                           gs_state *state) {
    GS_SCRATCH(scratch);
    const gs_training_set *set = split->set;
    gs_state_put_text(state, "task", "theft");
    gs_state_put_text(state, "method", gs_method_name(scratch, &setup->method));
    gs_state_put_int(state, "models", trial->models);
    gs_options_save(&setup->options, GS_MODEL_OPTIONS, gs_state_group(state, "options"));
    gs_state_copy(state, "recipe", set->recipe);
    gs_columns_save(&set->data.calendar, gs_state_group(state, "columns"));
    gs_known_meters_save(split, gs_state_group(state, "known_meters"));
    save_summary(set, trial, gs_state_group(state, "training"));
    if (setup->options.input.cumulative)
        gs_state_put_int(gs_state_group(state, "training"), "cumulative", 1);
    if (setup->options.grid.categories)
        gs_state_put_int(gs_state_group(state, "training"), "categories", 1);
    return learned_checksum(state);
}

static gs_status find_group(const gs_state *parent, const char *name, const gs_state **group,
                            gs_error *error) {
    return gs_state_get(parent, name, GS_GROUP, GS_ANY, GS_ANY, group, error);
}

static gs_status open_setup(const gs_state *state, gs_setup *setup, gs_error *error) {
    const gs_state *options;
    const char *method;
    GS_TRY(find_group(state, "options", &options, error));
    GS_TRY(gs_options_load(&setup->options, GS_MODEL_OPTIONS, options, error));
    GS_TRY(gs_state_get_text(state, "method", &method, error));
    return gs_method_find(method, &setup->options, &setup->method, error) ? GS_FAILED : GS_OK;
}

static gs_status open_parts(gs_pool *pool, gs_model *model, gs_error *error) {
    const gs_state *state = model->state, *folds;
    int64_t count;
    GS_TRY(open_setup(state, &model->setup, error));
    GS_TRY(find_group(state, "recipe", &model->recipe, error));
    GS_TRY(gs_columns_load(pool, gs_state_find(state, "columns"), &model->columns, error));
    GS_TRY(gs_state_get_int(state, "models", 1, MOST_MODELS, &count, error));
    GS_TRY(find_group(state, "folds", &folds, error));
    model->count = (int)count;
    model->chains = GS_NEW(pool, gs_chain, count);
    model->calibrations = GS_NEW(pool, gs_calibration, count);
    model->checksum = learned_checksum(state);
    for (int k = 0; k < count; k++) {
        GS_TRY(gs_chain_open(pool, &model->setup.method, gs_state_find_item(folds, k),
                             &model->columns, &model->chains[k], error));
        GS_TRY(gs_calibration_load(gs_model_slot(model, k, "calibration"), &model->calibrations[k],
                                   error));
        model->threshold += model->calibrations[k].threshold / (double)count;
    }
    return GS_OK;
}

gs_status gs_model_open(gs_job *job, gs_pool *pool, const gs_options *options, const char *path,
                        const gs_state *state, gs_model **opened) {
    gs_model *model = *opened = GS_NEW(pool, gs_model, 1);
    *model = (gs_model){.path = path, .state = state, .setup.options = *options};
    const char *task;
    if (gs_state_get_text(state, "task", &task, &job->error) == GS_OK && strcmp(task, "theft") != 0)
        return GS_FAIL(&job->error, "%s: it is a model for load disaggregation; use gridsift nilm",
                       path);
    gs_status status = gs_job_agree(job, open_parts(pool, model, &job->error));
    if (status == GS_OK)
        status = gs_known_meters_load(job, pool, gs_state_find(state, "known_meters"), model->count,
                                      &model->known);
    return gs_error_within(&job->error, status, gs_format(pool, "%s: it is damaged", path));
}

const gs_state *gs_model_slot(const gs_model *model, int number, const char *slot) {
    return gs_state_find(gs_state_find_item(gs_state_find(model->state, "folds"), number), slot);
}
