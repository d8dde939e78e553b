#include "mpi/model/model.h"

#include "mpi/model/level_check.h"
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
        if (isfinite(trial->overall.value[m]))
            gs_state_put_real(gs_state_group(summary, "metrics"), gs_metric_names[m].key,
                              trial->overall.value[m]);
}

// Scoring reads the same kind of input in the same way, unless it is told otherwise.
static void save_input_options(const gs_options *options, gs_state *summary) {
    if (options->input.cumulative)
        gs_state_put_int(summary, "cumulative", 1);
    if (options->input.time_zone)
        gs_state_put_text(summary, "time_zone", options->input.time_zone);
    if (options->grid.categories)
        gs_state_put_int(summary, "categories", 1);
    if (options->input.label_dates == GS_IGNORE_DATES)
        gs_state_put_int(summary, "label_dates_ignored", 1);
    if (options->grid.carry)
        gs_state_put_text(summary, "carry", options->grid.carry);
}

static void recall_input_options(const gs_state *summary, gs_options *options) {
    gs_error absent;
    if (!options->input.time_zone)
        gs_state_get_text(summary, "time_zone", &options->input.time_zone, &absent);
    if (!options->grid.carry && options->grid.customers)
        gs_state_get_text(summary, "carry", &options->grid.carry, &absent);
    if (options->input.label_dates == GS_UNSET && gs_state_find(summary, "label_dates_ignored"))
        options->input.label_dates = GS_IGNORE_DATES;
}

// Where no fold is sure to have left a meter out, scoring must at least know the population again.
static void save_folds(gs_comm *comm, const gs_split *split, gs_state *state) {
    if (!split->dealt)
        gs_fold_rule_save(&split->rule, gs_state_group(state, "fold_rule"));
    if (!split->dealt && split->models > 1)
        return;
    gs_sketch sketch = {0};
    for (int64_t i = 0; i < split->rows.count; i++)
        if (!i || gs_row_group(&split->rows, i) != gs_row_group(&split->rows, i - 1))
            gs_sketch_add(&sketch, gs_row_group(&split->rows, i));
    gs_sketch_save(comm, &sketch, state);
}

uint64_t gs_model_complete(gs_comm *comm, const gs_setup *setup, const gs_split *split,
                           const gs_trial *trial, gs_state *state) {
    GS_SCRATCH(scratch);
    const gs_training_set *set = split->set;
    gs_state_put_text(state, "task", "theft");
    gs_state_put_text(state, "method", gs_method_name(scratch, &setup->method));
    gs_state_put_int(state, "models", trial->models);
    gs_options_save(&setup->options, GS_MODEL_OPTIONS, gs_state_group(state, "options"));
    gs_state_copy(state, "recipe", set->recipe);
    gs_columns_save(&set->data.calendar, gs_state_group(state, "columns"));
    save_folds(comm, split, state);
    gs_state *summary = gs_state_group(state, "training");
    save_summary(set, trial, summary);
    save_input_options(&setup->options, summary);
    gs_level_record(comm, &set->data, summary);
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
    recall_input_options(gs_state_find(state, "training"), &setup->options);
    const bool customers = gs_state_find(gs_state_find(state, "recipe"), "customers");
    return gs_method_find(method, &setup->options, customers, &setup->method, error) ? GS_FAILED
                                                                                     : GS_OK;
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
    model->trust = gs_trust_of(state);
    if (gs_state_find(state, "fold_rule")) {
        gs_fold_rule *rule = GS_NEW(pool, gs_fold_rule, 1);
        GS_TRY(gs_fold_rule_load(gs_state_find(state, "fold_rule"), model->count, rule, error));
        model->rule = rule;
    }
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
    if (status == GS_OK && gs_state_find(state, "known_meters")) {
        gs_known_meters *known = GS_NEW(pool, gs_known_meters, 1);
        status = gs_known_meters_load(job, pool, gs_state_find(state, "known_meters"), model->count,
                                      known);
        model->known = known;
    }
    return gs_error_within(&job->error, status, gs_format(pool, "%s: it is damaged", path));
}

const gs_state *gs_model_slot(const gs_model *model, int number, const char *slot) {
    return gs_state_find(gs_state_find_item(gs_state_find(model->state, "folds"), number), slot);
}

int gs_model_fold_for(const gs_model *model, uint64_t group) {
    if (model->known)
        return gs_known_meters_find(model->known, group);
    return model->rule ? gs_fold_of(model->rule, group) : GS_SEEN_BY_ALL;
}

gs_state *gs_model_anonymise(gs_pool *pool, gs_comm *comm, const gs_model *model) {
    gs_state *copy = gs_state_copy(gs_state_create(pool), "", model->state);
    if (!model->known)
        return copy;
    gs_state_remove(copy, "known_meters");
    gs_sketch sketch = {0};
    for (int64_t i = 0; i < model->known->count; i++)
        gs_sketch_add(&sketch, model->known->group[i]);
    gs_sketch_save(comm, &sketch, copy);
    return copy;
}
