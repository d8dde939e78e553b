// The plain classifier, and the linear head, which is the same without hidden layers.
#include "mpi/train/network/fit.h"
#include "mpi/train/scale.h"
#include "src/nn/layers.h"

static const gs_network_defaults MLP = {
    .epochs = 20, .adam_rate = 0.002, .sgd_rate = 0.02, .weight_decay = 1e-4};
static const gs_network_defaults LINEAR = {
    .epochs = 20, .adam_rate = 0.01, .sgd_rate = 0.02, .weight_decay = 1e-4};
static const double USUAL_DROPOUT = 0.2;

static gs_row_network *build(gs_pool *pool, const gs_scaler *scaler, const gs_sizes *hidden,
                             double dropout) {
    gs_row_network *self = gs_row_network_create(pool, scaler, NULL);
    gs_layer *top = self->input;
    for (int i = 0; i < hidden->count; i++) {
        const char *name = gs_format(pool, "hidden_%d", i + 1);
        top = gs_dropout(name, gs_dense(name, top, hidden->items[i], GS_RELU), dropout);
    }
    self->result = gs_row_network_add_head(self, top);
    return self;
}

// --scaling is meant for the readings, so learned features are only standardised.
static gs_scaler fit_scaler(gs_job *job, gs_pool *pool, const gs_training *training,
                            gs_state *model) {
    gs_training scaled = *training;
    if (training->upstream)
        scaled.options.network.scaling = GS_SCALE_STANDARD;
    const bool named = training->train.table->columns->kind == GS_NAMED_COLUMNS;
    return gs_scaler_fit(job, pool, &scaled, named ? GS_SCALE_QUANTILE : GS_SCALE_LOG, model);
}

static gs_status fit_layers(gs_job *job, const gs_training *training, const gs_sizes *hidden,
                            const gs_training_phase *phase, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_scaler scaler = fit_scaler(job, scratch, training, model);
    const double dropout = gs_real_or(training->options.network.dropout, USUAL_DROPOUT);
    gs_sizes_save(model, "hidden", hidden);
    return gs_fit_head(job, training, build(scratch, &scaler, hidden, dropout), phase, model);
}

static gs_status fit_mlp(gs_job *job, const gs_training *training, gs_state *model) {
    const gs_network_options *options = &training->options.network;
    const gs_training_phase phase = {"the MLP", &MLP, options->epochs, options->rate};
    return fit_layers(job, training, &options->hidden, &phase, model);
}

static void adopt_head(const gs_state *head, int64_t features, gs_state *model) {
    GS_SCRATCH(scratch);
    gs_scale *unchanged = GS_NEW(scratch, gs_scale, features);
    for (int64_t i = 0; i < features; i++)
        unchanged[i] = (gs_scale){.knee = 1, .factor = 1};
    gs_scaler_save(&(gs_scaler){GS_SCALE_NONE, features, features, unchanged},
                   gs_state_group(model, "scaler"));
    gs_sizes_save(model, "hidden", &(gs_sizes){0});
    gs_state_copy(gs_state_group(model, "weights"), "head", head);
}

static gs_status fit_softmax(gs_job *job, const gs_training *training, gs_state *model) {
    const gs_network_options *options = &training->options.network;
    const gs_training_phase phase = {"the softmax head", &LINEAR, options->epochs, options->rate};
    const gs_state *head = gs_state_find(gs_state_find(training->upstream, "weights"), "head");
    if (!head)
        return fit_layers(job, training, &(gs_sizes){0}, &phase, model);
    adopt_head(head, training->train.table->columns->steps, model);
    return GS_OK;
}

static gs_status open_mlp(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    gs_scaler scaler;
    gs_sizes hidden;
    GS_TRY(gs_scaler_open(gs_state_find(model, "scaler"), inputs, &scaler, error));
    GS_TRY(gs_sizes_load(model, "hidden", &hidden, error));
    return gs_row_network_open(build(pool, &scaler, &hidden, 0), model, NULL, mapper, error);
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    (void)options;
    estimate->rates.a_rank += estimate->columns * 128 * GS_BYTES_A_WEIGHT;
}

const gs_stage gs_mlp_stage = {
    .name = "mlp",
    .traits = GS_SCALES | GS_STOPS_EARLY,
    .options = GS_NETWORK_OPTION_NAMES " hidden dropout",
    .fit = fit_mlp,
    .open = open_mlp,
    .memory = add_memory,
};

const gs_stage gs_softmax_stage = {
    .name = "softmax",
    .traits = GS_SCALES | GS_STOPS_EARLY,
    .options = GS_NETWORK_OPTION_NAMES,
    .fit = fit_softmax,
    .open = open_mlp,
    .memory = add_memory,
};
