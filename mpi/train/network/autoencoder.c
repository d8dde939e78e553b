// The plain autoencoder, trained end to end, and the stacked sparse one, trained layer by layer
// and then on the labels. The features of both are the encoder's last layer.
#include "mpi/train/network/fit.h"
#include "mpi/train/scale.h"
#include "src/base/numeric.h"
#include "src/nn/layers.h"
#include "src/nn/weights.h"

#include <math.h>

static const gs_sizes USUAL_WIDTHS = {3, {125, 45, 20}};
// A deep stack of sigmoids, trained end to end, learns little but each meter's level.
static const gs_activation PLAIN_UNITS = GS_TANH, SPARSE_UNITS = GS_SIGMOID;
static const gs_network_defaults RECONSTRUCTION = {
    .epochs = 10, .adam_rate = 0.01, .sgd_rate = 0.01};
static const gs_network_defaults HEAD = {.epochs = 5, .adam_rate = 0.01, .sgd_rate = 0.2};
static const gs_network_defaults FINE_TUNING = {.epochs = 20, .adam_rate = 0.01, .sgd_rate = 0.2};

typedef struct {
    gs_activation units;
    gs_scaler scaler;
    gs_sizes widths;
    gs_training supervised, unsupervised;
} autoencoder;

// Short series get no layer wider than themselves, unless that would be narrower than the last.
static gs_sizes usual_widths(int64_t steps) {
    gs_sizes widths = USUAL_WIDTHS;
    for (int i = 0; i < widths.count; i++)
        widths.items[i] = gs_clamp(steps, widths.items[widths.count - 1], widths.items[i]);
    return widths;
}

static gs_rows merge_in_order(gs_pool *pool, const gs_rows *a, const gs_rows *b) {
    if (!b->count)
        return *a;
    int64_t *index = GS_NEW(pool, int64_t, a->count + b->count);
    for (int64_t i = 0, j = 0; i < a->count || j < b->count;) {
        const int64_t place = i + j;
        const bool from_a = j == b->count || (i < a->count && a->index[i] < b->index[j]);
        index[place] = from_a ? a->index[i++] : b->index[j++];
    }
    return (gs_rows){a->table, index, a->count + b->count};
}

static autoencoder begin(gs_job *job, gs_pool *pool, const gs_training *training,
                         gs_activation units, gs_state *model) {
    const gs_sizes *asked = &training->options.network.encoder;
    autoencoder self = {units, gs_scaler_fit(job, pool, training, GS_SCALE_LOG, model),
                        .supervised = *training, .unsupervised = *training};
    self.unsupervised.train = merge_in_order(pool, &training->train, &training->unlabelled);
    self.widths = asked->count ? *asked : usual_widths(self.scaler.steps);
    gs_sizes_save(model, "encoder", &self.widths);
    return self;
}

static void add_encoder(const autoencoder *self, gs_row_network *stack, int layer) {
    const char *name = gs_format(stack->network->pool, "encoder_%d", layer + 1);
    stack->result = gs_dense(name, stack->result, self->widths.items[layer], self->units);
}

static gs_row_network *encoders(gs_pool *pool, const autoencoder *self, int count) {
    gs_row_network *stack = gs_row_network_create(pool, &self->scaler, NULL);
    for (int layer = 0; layer < count; layer++)
        add_encoder(self, stack, layer);
    return stack;
}

// Mirrors an encoder. The last decoder is linear unless the scaled inputs lie within [0, 1].
static gs_layer *add_decoder(const autoencoder *self, gs_layer *code, int layer) {
    const gs_scaling kind = self->scaler.kind;
    const bool unbounded =
        kind == GS_SCALE_NONE || kind == GS_SCALE_STANDARD || kind == GS_SCALE_LOG;
    const char *name = gs_format(code->network->pool, "decoder_%d", layer + 1);
    if (layer)
        return gs_dense(name, code, self->widths.items[layer - 1], self->units);
    return gs_dense(name, code, self->scaler.steps, unbounded ? GS_LINEAR : GS_SIGMOID);
}

static gs_training_phase reconstruction(const gs_network_options *options, const char *title) {
    return (gs_training_phase){title, &RECONSTRUCTION,
                               gs_int_or(options->pretrain_epochs, options->epochs),
                               gs_real_or(options->pretrain_rate, options->rate)};
}

static gs_status fit_plain(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const autoencoder self = begin(job, scratch, training, PLAIN_UNITS, model);
    gs_row_network *stack = encoders(scratch, &self, self.widths.count);
    gs_layer *top = stack->result;
    for (int layer = self.widths.count - 1; layer >= 0; layer--)
        top = add_decoder(&self, top, layer);
    gs_squared_error(top, stack->input, 1);
    const gs_training_phase phase = reconstruction(&training->options.network, "the autoencoder");
    return gs_fit_rows(job, &self.unsupervised, stack, &phase, model);
}

static const gs_state *weights_of(const gs_state *phases, int number) {
    return gs_state_find(gs_state_find_item(phases, number), "weights");
}

// The layers below are run again for every batch, since their codes could outgrow the readings.
static gs_status pretrain(gs_job *job, const autoencoder *self, int layer, gs_state *phases) {
    GS_SCRATCH(scratch);
    const gs_network_options *options = &self->supervised.options.network;
    gs_row_network *stack = encoders(scratch, self, layer);
    gs_layer *input = stack->result;
    gs_network_freeze(stack->network);
    add_encoder(self, stack, layer);
    gs_squared_error(add_decoder(self, stack->result, layer), input, 1);
    if (options->sparsity_weight > 0)
        gs_sparsity(stack->result, options->sparsity, options->sparsity_weight);
    gs_training_phase phase =
        reconstruction(options, gs_format(scratch, "autoencoder %d", layer + 1));
    phase.inherited = weights_of(phases, layer - 1);
    return gs_fit_rows(job, &self->unsupervised, stack, &phase, gs_state_item(phases, layer));
}

static gs_status learn_labels(gs_job *job, const autoencoder *self, bool whole_stack,
                              const gs_state *inherited, gs_state *group) {
    GS_SCRATCH(scratch);
    const gs_network_options *options = &self->supervised.options.network;
    gs_row_network *stack = encoders(scratch, self, self->widths.count);
    if (!whole_stack)
        gs_network_freeze(stack->network);
    gs_row_network_add_head(stack, stack->result);
    const gs_training_phase phase = {.title = whole_stack ? "fine-tuning" : "the softmax head",
                                     .usual = whole_stack ? &FINE_TUNING : &HEAD,
                                     .epochs = options->epochs,
                                     .rate = options->rate,
                                     .inherited = inherited};
    return gs_fit_head(job, &self->supervised, stack, &phase, group);
}

// Users choose the widths by where these losses stop falling, so the model keeps them.
static void report_losses(gs_job *job, const autoencoder *self, const gs_state *phases,
                          gs_state *model) {
    double *losses = gs_state_put(model, "layer_losses", GS_F64, self->widths.count, 1, NULL)->data;
    for (int layer = 0; layer < self->widths.count; layer++) {
        const gs_state *curve = gs_state_find(gs_state_find_item(phases, layer), "curve");
        const double(*epochs)[2] = curve ? curve->data : NULL;
        losses[layer] = curve && curve->type == GS_F64 && curve->columns == 2 && curve->rows
                            ? epochs[curve->rows - 1][0]
                            : NAN;
        gs_say(job, "autoencoder %d, %d units: final loss %.4g", layer + 1,
               (int)self->widths.items[layer], losses[layer]);
    }
}

static gs_status fit_stacked(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const autoencoder self = begin(job, scratch, training, SPARSE_UNITS, model);
    const int layers = self.widths.count;
    const bool fine_tune = training->options.network.fine_tune;
    gs_state *phases = gs_state_group(model, "spells");
    for (int layer = 0; layer < layers; layer++)
        GS_TRY(pretrain(job, &self, layer, phases));
    GS_TRY(learn_labels(job, &self, false, weights_of(phases, layers - 1),
                        fine_tune ? gs_state_item(phases, layers) : model));
    if (fine_tune)
        GS_TRY(learn_labels(job, &self, true, weights_of(phases, layers), model));
    report_losses(job, &self, phases, model);
    gs_state_remove(model, "spells");
    return GS_OK;
}

static gs_status open_encoders(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                               gs_activation units, gs_mapper *mapper, gs_error *error) {
    autoencoder self = {units};
    GS_TRY(gs_scaler_open(gs_state_find(model, "scaler"), inputs, &self.scaler, error));
    GS_TRY(gs_sizes_load(model, "encoder", &self.widths, error));
    return gs_row_network_open(encoders(pool, &self, self.widths.count), model, "code", mapper,
                               error);
}

static gs_status open_plain(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                            gs_mapper *mapper, gs_error *error) {
    return open_encoders(pool, model, inputs, PLAIN_UNITS, mapper, error);
}

static gs_status open_stacked(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                              gs_mapper *mapper, gs_error *error) {
    return open_encoders(pool, model, inputs, SPARSE_UNITS, mapper, error);
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const gs_sizes *encoder = &options->network.encoder;
    estimate->rates.a_rank += 2 * estimate->columns * 125 * GS_BYTES_A_WEIGHT;
    estimate->columns = encoder->count ? (double)encoder->items[encoder->count - 1] : 20;
}

#define SHARED_OPTIONS GS_NETWORK_OPTION_NAMES " encoder pretrain-epochs pretrain-rate"

const gs_stage gs_ae_stage = {
    .name = "ae",
    .traits = GS_SCALES | GS_STOPS_EARLY,
    .options = SHARED_OPTIONS,
    .fit = fit_plain,
    .open = open_plain,
    .memory = add_memory,
};

const gs_stage gs_ssae_stage = {
    .name = "ssae",
    .traits = GS_SCALES | GS_STOPS_EARLY,
    .options = SHARED_OPTIONS " sparsity sparsity-weight fine-tune",
    .fit = fit_stacked,
    .open = open_stacked,
    .memory = add_memory,
};
