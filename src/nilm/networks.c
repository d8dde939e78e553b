#include "src/nilm/networks.h"

#include "src/base/numeric.h"
#include "src/nn/layers.h"

#include <math.h>

enum { ARNN_FILTERS = 32, ARNN_WIDTH = 4, ARNN_UNITS = 64, ARNN_DENSE = 128, GATE_DENSE = 256 };
enum { POOLED_FILTERS = 64, POOLED_WIDTH = 5 };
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

// The first appliance's layers have plain names, as in a model of one.
static const char *head_name(const gs_layer *input, const char *name, int appliance) {
    return appliance ? gs_format(input->network->pool, "%s_%d", name, appliance + 1) : name;
}

// Starts at the appliance's usual power, so that the gate is worth opening from the first step.
static gs_layer *power_output(gs_layer *input, int64_t steps, int appliance) {
    gs_layer *layer = gs_dense(head_name(input, "power", appliance), input, steps, GS_LINEAR);
    layer->tensors[1]->centre = 1;
    return layer;
}

static gs_layer *with_shortcut(gs_layer *outputs, const char *name, gs_layer *steps,
                               int appliance) {
    return gs_add(outputs, gs_step_score(head_name(steps, name, appliance), steps));
}

// The appliances share all but their output layers.
static void add_regression_branch(gs_nilm_network *net, const gs_nilm_options *options) {
    static const char *const NAMES[] = {"filter_1", "filter_2", "filter_3", "filter_4"};
    gs_layer *features = net->mains;
    for (int i = 0; i < GS_COUNT(NAMES); i++)
        features = convolve(NAMES[i], features, ARNN_FILTERS, ARNN_WIDTH, GS_RELU);
    gs_layer *states = gs_bidirectional_lstm("lstm", features, ARNN_UNITS);
    net->attention =
        gs_attention("attention", states, convolve("keys", states, ARNN_UNITS, 1, GS_TANH));
    gs_layer *context = gs_dense("context", net->attention, ARNN_DENSE, GS_RELU);
    for (int a = 0; a < net->appliances; a++) {
        gs_nilm_head *head = &net->heads[a];
        head->power = power_output(context, options->window, a);
        if (options->shortcuts)
            head->power = with_shortcut(head->power, "step_power", states, a);
    }
}

// A dense layer has to learn a programme anew for each place in the window. These layers learn it
// once. Each step of their output stands for GS_POOLED_STEPS of the window.
static gs_layer *pooled_context(gs_layer *features) {
    static const char *const NAMES[] = {"pooled_1", "pooled_2", "pooled_3"};
    for (int i = 0; i < GS_COUNT(NAMES); i++)
        features = convolve(NAMES[i], gs_max_pool(features, GS_LINEAR), POOLED_FILTERS,
                            POOLED_WIDTH, GS_RELU);
    return gs_bidirectional_lstm("pooled_lstm", features, POOLED_FILTERS);
}

static void add_gate_branch(gs_nilm_network *net, const gs_nilm_options *options) {
    gs_layer *features = convolution_stack(net->mains, 6);
    const bool pooled = options->gate_context == GS_POOLED_CONTEXT;
    gs_layer *context =
        pooled ? pooled_context(features) : gs_dense("gate_hidden", features, GATE_DENSE, GS_RELU);
    for (int a = 0; a < net->appliances; a++) {
        const char *name = head_name(context, "gate", a);
        gs_layer *logits = pooled ? convolve(name, context, GS_POOLED_STEPS, 1, GS_LINEAR)
                                  : gs_dense(name, context, options->window, GS_LINEAR);
        net->heads[a].logits =
            options->shortcuts ? with_shortcut(logits, "step_gate", features, a) : logits;
    }
}

void gs_arnn(gs_nilm_network *net, const gs_nilm_options *options) {
    add_gate_branch(net, options);
    if (options->branches == GS_BOTH_BRANCHES)
        add_regression_branch(net, options);
    for (int a = 0; a < net->appliances; a++) {
        gs_nilm_head *head = &net->heads[a];
        // An input that stays zero leaves only the bias.
        if (!head->power)
            head->power = power_output(gs_input(net->network, gs_flat(1)), options->window, a);
        head->power = gs_gate(head->power, head->logits);
    }
}

static gs_layer *stack_to_outputs(gs_layer *mains, int64_t outputs) {
    gs_layer *hidden = gs_dense("hidden", convolution_stack(mains, 5), POINT_DENSE, GS_RELU);
    return gs_dense("power", hidden, outputs, GS_LINEAR);
}

void gs_seq2point(gs_nilm_network *net, const gs_nilm_options *options) {
    net->heads->power = stack_to_outputs(net->mains, options->midpoints);
}

void gs_seq2seq(gs_nilm_network *net, const gs_nilm_options *options) {
    net->heads->power = stack_to_outputs(net->mains, options->window);
}

void gs_denoising_autoencoder(gs_nilm_network *net, const gs_nilm_options *options) {
    gs_layer *filtered = convolve("filter", net->mains, DAE_FILTERS, 4, GS_LINEAR);
    gs_layer *encoded = gs_dense("encoder", filtered, filtered->size, GS_RELU);
    gs_layer *code = gs_dense("code", encoded, CODE_UNITS, GS_RELU);
    gs_layer *decoded = gs_dense("decoder", code, filtered->size, GS_RELU);
    decoded->shape = (gs_shape){1, options->window, DAE_FILTERS};
    net->heads->power = convolve("power", decoded, 1, 4, GS_LINEAR);
}

void gs_lstm_to_point(gs_nilm_network *net, const gs_nilm_options *options) {
    gs_layer *filtered = convolve("filter", net->mains, 16, 4, GS_LINEAR);
    gs_layer *states =
        gs_bidirectional_lstm("lstm_2", gs_bidirectional_lstm("lstm_1", filtered, 32), 32);
    net->heads->power = gs_dense("power", gs_dense("hidden", states, CODE_UNITS, GS_RELU),
                                 options->midpoints, GS_LINEAR);
}

// A programme fills far more of a window than a kettle does, and would otherwise shape the shared
// layers alone.
static float weight_of(const gs_coding *coding, int appliance) {
    return gs_any_has_programme(coding) && !gs_has_programme(&coding->targets[appliance]) ? 2 : 1;
}

// Each loss is a mean over all outputs of the network, times the appliance's weight.
static void add_losses(gs_nilm_head *head, const gs_nilm_options *options, int appliances,
                       float weight) {
    gs_layer *power = head->power;
    const float outputs = (float)(power->size * appliances) / weight;
    head->true_power = gs_input(power->network, power->shape);
    gs_squared_error(power, head->true_power, 2 / outputs);
    if (options->absolute_weight > 0)
        gs_absolute_error(power, head->true_power, (float)options->absolute_weight / outputs);
    if (head->logits) {
        head->true_gate = gs_input(power->network, power->shape);
        gs_cross_entropy(head->logits, head->true_gate, (float)options->gate_weight / outputs);
    }
}

gs_nilm_network gs_nilm_network_create(gs_pool *pool, gs_architecture *architecture,
                                       const gs_nilm_options *options, const gs_coding *coding,
                                       int64_t microbatch_rows) {
    gs_nilm_network net = {gs_network_create(pool, microbatch_rows),
                           .appliances = coding->appliances};
    net.mains = gs_input(net.network, (gs_shape){1, coding->window, gs_network_channels(coding)});
    architecture(&net, options);
    net.last = net.network->last;
    // Without a gate, the output layer starts small. Otherwise the first estimates are so far off
    // that the first steps switch most ReLUs off for good, and the initial noise outlasts the
    // training.
    if (!net.heads->logits)
        net.heads->power->tensors[0]->spread *= UNGATED_OUTPUT_SCALE;
    for (int a = 0; a < net.appliances; a++)
        add_losses(&net.heads[a], options, net.appliances, weight_of(coding, a));
    return net;
}
