// Convolutions and poolings over a series and its gaps, then a dense layer, which is the features.
#include "mpi/train/network/fit.h"
#include "mpi/train/scale.h"
#include "src/base/numeric.h"
#include "src/nn/layers.h"

#include <inttypes.h>

enum { WEEK = 7, LEAST_POOLED_STEPS = 2 };
static const gs_network_defaults DEFAULTS = {
    .epochs = 20, .adam_rate = 0.005, .sgd_rate = 0.02, .weight_decay = 1e-4};

typedef struct {
    gs_sizes filters;
    int64_t kernel, dense;
    int64_t fold; // steps in one line of the 2-D input; all of them if it is 1-D
} design;

static gs_shape image_of(const design *cnn, int64_t steps) {
    return (gs_shape){gs_ceil_div(steps, cnn->fold), cnn->fold, 2};
}

// Daily readings are laid out with a week in each line, and finer ones with a day in each. The
// series stays 1-D if the poolings would shrink either side to nothing.
static int64_t choose_fold(const gs_columns *columns, int poolings) {
    const int64_t seconds = columns->kind == GS_STEP_SECONDS ? columns->step_seconds : 0;
    const int64_t period = seconds == GS_DAY                  ? WEEK
                           : seconds && GS_DAY % seconds == 0 ? GS_DAY / seconds
                                                              : 1;
    const int64_t shorter_side = gs_min(period, gs_ceil_div(columns->steps, period));
    return shorter_side >> poolings ? period : columns->steps;
}

static gs_row_network *build(gs_pool *pool, const gs_scaler *scaler, const design *cnn,
                             double dropout) {
    const gs_shape image = image_of(cnn, scaler->steps);
    gs_row_network *self = gs_row_network_create(pool, scaler, &image);
    gs_layer *top = self->input;
    for (int i = 0; i < cnn->filters.count; i++) {
        const gs_shape kernel = {image.height > 1 ? cnn->kernel : 1, cnn->kernel,
                                 cnn->filters.items[i]};
        const char *name = gs_format(pool, "convolution_%d", i + 1);
        top = gs_max_pool(gs_convolution(name, top, kernel, GS_SAME_TO_POOL, GS_LINEAR), GS_RELU);
    }
    self->result = gs_dense("dense", gs_dropout("pooled", top, dropout), cnn->dense, GS_RELU);
    gs_row_network_add_head(self, self->result);
    return self;
}

static gs_status check_length(const gs_columns *columns, int poolings, gs_error *error) {
    GS_SCRATCH(scratch);
    const int64_t least = (int64_t)LEAST_POOLED_STEPS << poolings;
    if (columns->steps >= least)
        return GS_OK;
    return GS_FAIL(error,
                   "%s are too short a series for the CNN, whose %d poolings need %" PRId64
                   " steps or more; give a longer period, or use another method, such as raw+mlp",
                   gs_columns_describe(scratch, columns), poolings, least);
}

static gs_status fit(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_network_options *options = &training->options.network;
    const gs_columns *columns = training->train.table->columns;
    design cnn = {options->filters, options->kernel, options->dense};
    GS_TRY(check_length(columns, cnn.filters.count, &job->error));
    cnn.fold = choose_fold(columns, cnn.filters.count);
    gs_sizes_save(model, "filters", &cnn.filters);
    gs_state_put_int(model, "kernel", cnn.kernel);
    gs_state_put_int(model, "dense", cnn.dense);
    gs_state_put_int(model, "fold", cnn.fold);
    const gs_scaler scaler = gs_scaler_fit(job, scratch, training, GS_SCALE_LOG, model);
    const double dropout = gs_real_or(options->dropout, 0);
    const gs_training_phase phase = {"the CNN", &DEFAULTS, options->epochs, options->rate};
    return gs_fit_head(job, training, build(scratch, &scaler, &cnn, dropout), &phase, model);
}

static gs_status open_cnn(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    gs_scaler scaler;
    design cnn;
    GS_TRY(gs_scaler_open(gs_state_find(model, "scaler"), inputs, &scaler, error));
    GS_TRY(gs_sizes_load(model, "filters", &cnn.filters, error));
    GS_TRY(gs_state_get_int(model, "kernel", 1, GS_MOST_KERNEL, &cnn.kernel, error));
    GS_TRY(gs_state_get_int(model, "dense", 1, GS_MOST_UNITS, &cnn.dense, error));
    GS_TRY(gs_state_get_int(model, "fold", (int64_t)1 << cnn.filters.count, inputs->steps,
                            &cnn.fold, error));
    return gs_row_network_open(build(pool, &scaler, &cnn, 0), model, "cnn", mapper, error);
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    estimate->rates.a_rank += 30e3 * estimate->columns;
    estimate->columns = (double)options->network.dense;
}

const gs_stage gs_cnn_stage = {
    .name = "cnn",
    .traits = GS_SCALES | GS_STOPS_EARLY | GS_READS_GAPS,
    .options = GS_NETWORK_OPTION_NAMES " filters kernel dense dropout",
    .fit = fit,
    .open = open_cnn,
    .memory = add_memory,
};
