#include "mpi/nilm/model.h"

#include <math.h>
#include <string.h>

static const char TASK[] = "nilm";
static const double LEAST_SCALE = 1e-3, LARGEST_SCALE = 1e10;

gs_status gs_nilm_plan_make(gs_job *job, const gs_options *options, const gs_houses *houses,
                            gs_nilm_plan *plan) {
    plan->options = *options;
    gs_nilm_options *nilm = &plan->options.nilm;
    GS_TRY(gs_nilm_method_choose(&plan->options, &plan->method, &job->error));
    GS_TRY(gs_measure_usage(job, houses, nilm->on_watts, &plan->habits));
    return gs_nilm_method_size(plan->method, &plan->habits, nilm, &job->error);
}

static gs_coding fit_coding(const gs_nilm_options *nilm, const gs_usage_statistics *habits) {
    const bool min_max = nilm->scaling == GS_MIN_MAX_SCALING;
    return (gs_coding){nilm->scaling, nilm->window,
                       (float)fmax(min_max ? habits->highest_watts : habits->on_watts, 1),
                       (float)habits->lowest_mains,
                       (float)fmax(habits->highest_mains - habits->lowest_mains, 1)};
}

static void save_coding(const gs_coding *coding, gs_state *group) {
    gs_state_put_real(group, "appliance_watts", coding->appliance_watts);
    gs_state_put_real(group, "mains_floor", coding->mains_floor);
    gs_state_put_real(group, "mains_range", coding->mains_range);
}

static gs_status load_scale(const gs_state *group, const char *name, double least, float *scale,
                            gs_error *error) {
    double value;
    GS_TRY(gs_state_get_real(group, name, &value, error));
    if (value < least || value > LARGEST_SCALE)
        return GS_FAIL(error, "'%s' is out of range", name);
    *scale = (float)value;
    return GS_OK;
}

static gs_status load_coding(const gs_state *group, const gs_nilm_options *nilm, gs_coding *coding,
                             gs_error *error) {
    *coding = (gs_coding){nilm->scaling, nilm->window};
    GS_TRY(load_scale(group, "appliance_watts", LEAST_SCALE, &coding->appliance_watts, error));
    GS_TRY(load_scale(group, "mains_floor", 0, &coding->mains_floor, error));
    return load_scale(group, "mains_range", LEAST_SCALE, &coding->mains_range, error);
}

static void describe(const gs_nilm_plan *plan, const gs_houses *houses, gs_state *state) {
    gs_state_put_text(state, "task", TASK);
    gs_state_put_text(state, "method", plan->method->name);
    gs_state_put_text(state, "appliance", plan->options.nilm.appliance);
    gs_state_put_int(state, "step_seconds", houses->request.step);
    gs_options_save(&plan->options, GS_NILM_MODEL_OPTIONS, gs_state_group(state, "options"));
    gs_state *training = gs_state_group(state, "training");
    gs_state_put_int(training, "steps", plan->habits.cells);
    gs_state_put_int(training, "steps_on", plan->habits.on_cells);
    gs_state_put_real(training, "activation_steps", plan->habits.activation_cells);
}

gs_status gs_nilm_train(gs_job *job, const gs_nilm_plan *plan, const gs_houses *houses,
                        gs_state *state) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    const gs_nilm_method *method = plan->method;
    const gs_coding coding = fit_coding(&plan->options.nilm, &plan->habits);
    const gs_draw_plan drawing = {houses,
                                  &plan->options.nilm,
                                  &coding,
                                  plan->options.common.seed,
                                  plan->habits.activation_cells * (double)houses->request.step,
                                  method->midpoint};
    const gs_draws *train = gs_draws_create(scratch, job->comm, &drawing, GS_TRAINING_TIME);
    const gs_nilm_training training = {
        method, &plan->options, &coding, train,
        gs_draws_create(scratch, job->comm, &drawing, GS_VALIDATION_TIME)};
    gs_state *learned = gs_state_group(state, "learned");
    gs_state *estimator = gs_state_group(learned, "estimator");
    GS_TRY(method->stage ? gs_fit_window_stage(job, &training, estimator)
                         : gs_fit_window_network(job, &training, estimator));
    save_coding(&coding, gs_state_group(learned, "coding"));
    describe(plan, houses, state);
    return GS_OK;
}

static gs_status load_options(const gs_state *state, gs_options *options,
                              const gs_nilm_method **method, gs_error *error) {
    const gs_state *saved = gs_state_find(state, "options");
    const gs_nilm_options *nilm = &options->nilm;
    *options = gs_default_options();
    if (!saved)
        return GS_FAIL(error, "'options' is missing");
    GS_TRY(gs_options_load(options, GS_NILM_MODEL_OPTIONS, saved, error));
    if (gs_nilm_method_choose(options, method, error) != GS_OK)
        return GS_FAILED;
    if (nilm->stride == GS_UNSET || nilm->stride > nilm->window)
        return GS_FAIL(error, "its window and stride do not fit together");
    return GS_OK;
}

static gs_status open_parts(gs_pool *pool, const gs_state *state, gs_nilm_model *model,
                            gs_error *error) {
    gs_options options;
    gs_decoder *decoder = &model->decoder;
    gs_nilm_training trained = {.options = &options, .coding = &decoder->coding};
    GS_TRY(load_options(state, &options, &trained.method, error));
    const gs_nilm_options *nilm = &options.nilm;
    *model = (gs_nilm_model){trained.method,
                             nilm->appliance,
                             .decoder.stride = nilm->stride,
                             .decoder.on_watts = (float)nilm->on_watts,
                             .decoder.hard_gate = nilm->hard_gate,
                             .state = state};
    GS_TRY(gs_state_get_int(state, "step_seconds", 1, GS_LONGEST_INTERVAL, &model->step, error));
    const gs_state *learned = gs_state_find(state, "learned");
    const gs_state *estimator = gs_state_find(learned, "estimator");
    GS_TRY(load_coding(gs_state_find(learned, "coding"), nilm, &decoder->coding, error));
    model->checksum = gs_state_hash(learned);
    return trained.method->stage
               ? gs_open_window_stage(pool, &trained, estimator, &decoder->estimator, error)
               : gs_open_window_network(pool, &trained, estimator, &decoder->estimator, error);
}

gs_status gs_nilm_model_open(gs_job *job, gs_pool *pool, const char *name, const gs_state *state,
                             gs_nilm_model *model) {
    const char *task;
    if (gs_state_get_text(state, "task", &task, &job->error) == GS_OK && strcmp(task, TASK) != 0)
        return GS_FAIL(&job->error,
                       "%s: it is a model for theft detection; use gridsift score or evaluate",
                       name);
    const gs_status status = gs_job_agree(job, open_parts(pool, state, model, &job->error));
    return gs_error_within(&job->error, status, gs_format(pool, "%s: it is damaged", name));
}
