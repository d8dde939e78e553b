#include "mpi/nilm/model.h"

#include <math.h>
#include <string.h>

static const char TASK[] = "nilm";
static const double LEAST_SCALE = 1e-3, LARGEST_SCALE = 1e10;

// A partly covered cell of a kettle is far from off, so the gate opens by this power at the latest.
static const double HIGHEST_GATE_WATTS = 200;
enum { UNIT_WATTS, ON_WATTS, TARGET_COLUMNS };

static gs_status plan_target(gs_job *job, const gs_houses *houses, const gs_wanted *wanted, int a,
                             gs_nilm_plan *plan) {
    gs_nilm_options *nilm = &plan->options.nilm;
    const double on_watts = gs_real_or(
        wanted->on_watts[a], gs_usual_on_watts(wanted->names.items[a], houses->request.step));
    const double gate_watts = gs_real_or(
        nilm->gate_watts,
        nilm->protocol == GS_PAPER_PROTOCOL ? on_watts : fmin(on_watts, HIGHEST_GATE_WATTS));
    if (!nilm->appliances)
        nilm->on_watts = on_watts, nilm->gate_watts = gate_watts;
    GS_TRY(gs_measure_usage(job, houses, a, on_watts, &plan->usage[a]));
    const gs_usage_statistics *usage = &plan->usage[a];
    const bool min_max = nilm->scaling == GS_MIN_MAX_SCALING;
    plan->coding.targets[a] = (gs_target){
        (float)fmax(min_max ? usage->highest_watts : usage->on_watts, 1), (float)on_watts,
        (float)gate_watts, usage->activation_cells * (double)houses->request.step,
        usage->activation_cells};
    return GS_OK;
}

static void scale_mains(gs_nilm_plan *plan) {
    gs_coding *coding = &plan->coding;
    double lowest = INFINITY, highest = 0;
    for (int a = 0; a < coding->appliances; a++) {
        coding->appliance_watts = fmaxf(coding->appliance_watts, coding->targets[a].unit_watts);
        lowest = fmin(lowest, plan->usage[a].lowest_mains);
        highest = fmax(highest, plan->usage[a].highest_mains);
    }
    coding->mains_floor = (float)lowest;
    coding->mains_range = (float)fmax(highest - lowest, 1);
}

gs_status gs_nilm_plan_make(gs_job *job, const gs_options *options, const gs_houses *houses,
                            gs_nilm_plan *plan) {
    GS_SCRATCH(scratch);
    plan->options = *options;
    gs_nilm_options *nilm = &plan->options.nilm;
    gs_wanted wanted;
    GS_TRY(gs_nilm_method_choose(&plan->options, &plan->method, &job->error));
    GS_TRY(gs_wanted_parse(scratch, nilm, &wanted, &job->error));
    plan->coding = (gs_coding){nilm->scaling, .appliances = wanted.names.count};
    for (int a = 0; a < wanted.names.count; a++)
        GS_TRY(plan_target(job, houses, &wanted, a, plan));
    scale_mains(plan);
    GS_TRY(gs_nilm_method_size(plan->method, plan->usage, &plan->coding, nilm, &job->error));
    plan->coding.window = nilm->window;
    return GS_OK;
}

static void save_coding(const gs_coding *coding, bool whole_house, gs_state *group) {
    gs_state_put_real(group, "appliance_watts", coding->appliance_watts);
    gs_state_put_real(group, "mains_floor", coding->mains_floor);
    gs_state_put_real(group, "mains_range", coding->mains_range);
    float rows[GS_MOST_APPLIANCES][TARGET_COLUMNS];
    for (int a = 0; a < coding->appliances; a++) {
        rows[a][UNIT_WATTS] = coding->targets[a].unit_watts;
        rows[a][ON_WATTS] = coding->targets[a].on_watts;
    }
    if (whole_house)
        gs_state_put(group, "appliances", GS_F32, coding->appliances, TARGET_COLUMNS, rows);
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

static gs_status load_targets(const gs_state *group, gs_coding *coding, gs_error *error) {
    const gs_state *saved;
    GS_TRY(gs_state_get_finite(group, "appliances", GS_F32, coding->appliances, TARGET_COLUMNS,
                               &saved, error));
    const float *row = saved->data;
    for (int a = 0; a < coding->appliances; a++, row += TARGET_COLUMNS) {
        if (row[UNIT_WATTS] < LEAST_SCALE || row[UNIT_WATTS] > LARGEST_SCALE || row[ON_WATTS] < 0)
            return GS_FAIL(error, "'appliances' is out of range");
        coding->targets[a] = (gs_target){row[UNIT_WATTS], row[ON_WATTS]};
    }
    return GS_OK;
}

static gs_status load_coding(const gs_state *group, const gs_nilm_options *nilm, int appliances,
                             gs_coding *coding, gs_error *error) {
    *coding = (gs_coding){nilm->scaling, nilm->window, .appliances = appliances};
    GS_TRY(load_scale(group, "appliance_watts", LEAST_SCALE, &coding->appliance_watts, error));
    GS_TRY(load_scale(group, "mains_floor", 0, &coding->mains_floor, error));
    GS_TRY(load_scale(group, "mains_range", LEAST_SCALE, &coding->mains_range, error));
    coding->targets[0] = (gs_target){coding->appliance_watts, (float)nilm->on_watts};
    return nilm->appliances ? load_targets(group, coding, error) : GS_OK;
}

static void describe(const gs_nilm_plan *plan, const gs_houses *houses, gs_state *state) {
    const gs_nilm_options *nilm = &plan->options.nilm;
    gs_state_put_text(state, "task", TASK);
    gs_state_put_text(state, "method", plan->method->name);
    gs_state_put_text(state, "appliance", nilm->appliances ? nilm->appliances : nilm->appliance);
    gs_state_put_int(state, "step_seconds", houses->request.step);
    gs_options_save(&plan->options, GS_NILM_MODEL_OPTIONS, gs_state_group(state, "options"));
    gs_state *training = gs_state_group(state, "training");
    gs_usage_statistics most = {0};
    for (int a = 0; a < plan->coding.appliances; a++) {
        most.cells = gs_max(most.cells, plan->usage[a].cells);
        most.on_cells = gs_max(most.on_cells, plan->usage[a].on_cells);
        most.activation_cells = fmax(most.activation_cells, plan->usage[a].activation_cells);
    }
    gs_state_put_int(training, "steps", most.cells);
    gs_state_put_int(training, "steps_on", most.on_cells);
    gs_state_put_real(training, "activation_steps", most.activation_cells);
}

gs_status gs_nilm_train(gs_job *job, const gs_nilm_plan *plan, const gs_houses *houses,
                        gs_state *state) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    const gs_nilm_method *method = plan->method;
    const gs_draw_plan drawing = {houses, &plan->options.nilm, &plan->coding,
                                  plan->options.common.seed, method->midpoint};
    const gs_draws *train = gs_draws_create(scratch, job->comm, &drawing, GS_TRAINING_TIME);
    const gs_nilm_training training = {
        method, &plan->options, &plan->coding, train,
        gs_draws_create(scratch, job->comm, &drawing, GS_VALIDATION_TIME)};
    gs_state *learned = gs_state_group(state, "learned");
    gs_state *estimator = gs_state_group(learned, "estimator");
    GS_TRY(method->stage ? gs_fit_window_stage(job, &training, estimator)
                         : gs_fit_window_network(job, &training, estimator));
    save_coding(&plan->coding, plan->options.nilm.appliances, gs_state_group(learned, "coding"));
    describe(plan, houses, state);
    return GS_OK;
}

static gs_status load_options(const gs_state *state, gs_options *options,
                              const gs_nilm_method **method, gs_error *error) {
    const gs_state *saved = gs_state_find(state, "options");
    gs_nilm_options *nilm = &options->nilm;
    *options = gs_default_options();
    if (!saved)
        return GS_FAIL(error, "'options' is missing");
    GS_TRY(gs_options_load(options, GS_NILM_MODEL_OPTIONS, saved, error));
    gs_nilm_default_to_first_format(nilm);
    if (!nilm->appliances && nilm->on_watts == GS_UNSET)
        return GS_FAIL(error, "'on-watts' is missing");
    if (gs_nilm_method_choose(options, method, error) != GS_OK)
        return GS_FAILED;
    if (nilm->stride == GS_UNSET || nilm->stride > nilm->window)
        return GS_FAIL(error, "its window and stride do not fit together");
    if (nilm->gate_context == GS_POOLED_CONTEXT && nilm->window % GS_POOLED_STEPS)
        return GS_FAIL(error, "its window cannot be pooled");
    return GS_OK;
}

static gs_status open_parts(gs_pool *pool, const gs_state *state, gs_nilm_model *model,
                            gs_error *error) {
    gs_options options;
    gs_decoder *decoder = &model->decoder;
    gs_nilm_training trained = {.options = &options, .coding = &decoder->coding};
    GS_TRY(load_options(state, &options, &trained.method, error));
    const gs_nilm_options *nilm = &options.nilm;
    gs_wanted wanted;
    GS_TRY(gs_wanted_parse(pool, nilm, &wanted, error));
    *model = (gs_nilm_model){trained.method,
                             wanted.names,
                             nilm->appliances,
                             .decoder.stride = nilm->stride,
                             .decoder.skip_idle = nilm->skip_idle,
                             .decoder.hard_gate = nilm->hard_gate,
                             .state = state};
    GS_TRY(gs_state_get_int(state, "step_seconds", 1, GS_LONGEST_INTERVAL, &model->step, error));
    const gs_state *learned = gs_state_find(state, "learned");
    const gs_state *estimator = gs_state_find(learned, "estimator");
    GS_TRY(load_coding(gs_state_find(learned, "coding"), nilm, wanted.names.count, &decoder->coding,
                       error));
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
