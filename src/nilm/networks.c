#include "src/nilm/networks.h"

#include "src/base/numeric.h"
#include "src/nn/layers.h"

#include <math.h>

enum { ARNN_FILTERS = 32, ARNN_WIDTH = 4, ARNN_UNITS = 64, ARNN_DENSE = 128, GATE_DENSE = 256 };
enum { POINT_DENSE = 1024, CODE_UNITS = 128, DAE_FILTERS = 8 };
static const float UNGATED_OUTPUT_SCALE = 0.03f;

static gs_layer *convolve(const char *name, gs_layer *input, int64_t filters, int64_t width,
                          gs_activation activation) {
    gs_layer *layer = gs_sequence_convolution(name, input, filters, width, activation);
    // He initialisation: a ReLU halves the variance, so in a deep stack the signal would fade.
    layer->tensors[0]->spread *= activation == GS_RELU ? sqrtf(2) : 1;
    return layer;
}

// The first `count` convolutions of the stack that seq2point and the gate share.
static gs_layer *convolution_stack(gs_layer *input, int count) {
    static const struct {
        const char *name;
        int64_t filters, width;
    } STACK[] = {{"stack_1", 30, 10}, {"stack_2", 30, 8}, {"stack_3", 40, 6},
                 {"stack_4", 50, 5},  {"stack_5", 50, 5}, {"stack_6", 50, 5}};
    for (int i = 0; i < count; i++)
        input = convolve(STACK[i].name, input, STACK[i].filters, STACK[i].width, GS_RELU);
    return input;
}

// Starts at the appliance's usual power, so that the gate is worth opening from the first step.
static gs_layer *power_output(gs_layer *input, int64_t steps) {
    gs_layer *layer = gs_dense("power", input, steps, GS_LINEAR);
    layer->tensors[1]->centre = 1;
    return layer;
}

static gs_layer *regression_branch(gs_nilm_network *net, const gs_nilm_options *options) {
    static const char *const NAMES[] = {"filter_1", "filter_2", "filter_3", "filter_4"};
    gs_layer *features = net->mains;
    for (int i = 0; i < GS_COUNT(NAMES); i++)
        features = convolve(NAMES[i], features, ARNN_FILTERS, ARNN_WIDTH, GS_RELU);
    gs_layer *states = gs_bidirectional_lstm("lstm", features, ARNN_UNITS);
    net->attention =
        gs_attention("attention", states, convolve("keys", states, ARNN_UNITS, 1, GS_TANH));
    gs_layer *power =
        power_output(gs_dense("context", net->attention, ARNN_DENSE, GS_RELU), options->window);
    return options->shortcuts ? gs_add(power, gs_step_score("step_power", states)) : power;
}

static gs_layer *gate_branch(const gs_nilm_network *net, const gs_nilm_options *options) {
    gs_layer *features = convolution_stack(net->mains, 6);
    gs_layer *hidden = gs_dense("gate_hidden", features, GATE_DENSE, GS_RELU);
    gs_layer *logits = gs_dense("gate", hidden, options->window, GS_LINEAR);
    return options->shortcuts ? gs_add(logits, gs_step_score("step_gate", features)) : logits;
}

void gs_arnn(gs_nilm_network *net, const gs_nilm_options *options) {
    net->logits = gate_branch(net, options);
    // An input that stays zero leaves only the bias.
    gs_layer *power = options->branches == GS_CLASSIFIER_ALONE
                          ? power_output(gs_input(net->network, gs_flat(1)), options->window)
                          : regression_branch(net, options);
    net->power = gs_gate(power, net->logits);
}

static gs_layer *stack_to_outputs(gs_layer *mains, int64_t outputs) {
    gs_layer *hidden = gs_dense("hidden", convolution_stack(mains, 5), POINT_DENSE, GS_RELU);
    return gs_dense("power", hidden, outputs, GS_LINEAR);
}

void gs_seq2point(gs_nilm_network *net, const gs_nilm_options *options) {
    (void)options;
    net->power = stack_to_outputs(net->mains, 1);
}

void gs_seq2seq(gs_nilm_network *net, const gs_nilm_options *options) {
    net->power = stack_to_outputs(net->mains, options->window);
}

void gs_denoising_autoencoder(gs_nilm_network *net, const gs_nilm_options *options) {
    gs_layer *filtered = convolve("filter", net->mains, DAE_FILTERS, 4, GS_LINEAR);
    gs_layer *encoded = gs_dense("encoder", filtered, filtered->size, GS_RELU);
    gs_layer *code = gs_dense("code", encoded, CODE_UNITS, GS_RELU);
    gs_layer *decoded = gs_dense("decoder", code, filtered->size, GS_RELU);
    decoded->shape = (gs_shape){1, options->window, DAE_FILTERS};
    net->power = convolve("power", decoded, 1, 4, GS_LINEAR);
}

void gs_lstm_to_point(gs_nilm_network *net, const gs_nilm_options *options) {
    (void)options;
    gs_layer *filtered = convolve("filter", net->mains, 16, 4, GS_LINEAR);
    gs_layer *states =
        gs_bidirectional_lstm("lstm_2", gs_bidirectional_lstm("lstm_1", filtered, 32), 32);
    net->power = gs_dense("power", gs_dense("hidden", states, CODE_UNITS, GS_RELU), 1, GS_LINEAR);
}

gs_nilm_network gs_nilm_network_create(gs_pool *pool, gs_architecture *architecture,
                                       const gs_nilm_options *options, const gs_coding *coding,
                                       int64_t microbatch_rows) {
    gs_nilm_network net = {gs_network_create(pool, microbatch_rows)};
    net.mains = gs_input(net.network, (gs_shape){1, coding->window, gs_network_channels(coding)});
    architecture(&net, options);
    // Without a gate, the output layer starts small. Otherwise the first estimates are so far off
    // that the first steps switch most ReLUs off for good, and the initial noise outlasts the
    // training.
    if (!net.logits)
        net.power->tensors[0]->spread *= UNGATED_OUTPUT_SCALE;
    // These weights make each loss a mean over the outputs.
    const float outputs = (float)net.power->size;
    net.true_power = gs_input(net.network, net.power->shape);
    gs_squared_error(net.power, net.true_power, 2 / outputs);
    if (options->absolute_weight > 0)
        gs_absolute_error(net.power, net.true_power, (float)options->absolute_weight / outputs);
    if (net.logits) {
        net.true_gate = gs_input(net.network, net.power->shape);
        gs_cross_entropy(net.logits, net.true_gate, (float)options->gate_weight / outputs);
    }
    return net;
}
