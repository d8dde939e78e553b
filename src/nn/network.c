#include "src/nn/network.h"

#include "src/nn/arithmetic.h"

#include <math.h>
#include <string.h>

enum { TENSOR_ALIGNMENT = 16 };

gs_network *gs_network_create(gs_pool *pool, int64_t microbatch_rows) {
    gs_network *network = GS_NEW(pool, gs_network, 1);
    *network = (gs_network){.pool = pool,
                            .simd = gs_simd_level(),
                            .microbatch_rows = microbatch_rows,
                            .microbatch.keys = GS_NEW(pool, uint64_t, microbatch_rows)};
    return network;
}

gs_layer *gs_layer_add(gs_network *network, gs_layer description) {
    gs_layer *layer = gs_copy(network->pool, &description, 1, sizeof description);
    layer->network = network;
    layer->size = layer->shape.height * layer->shape.width * layer->shape.channels;
    layer->output = GS_NEW(network->pool, float, layer->size * network->microbatch_rows);
    layer->gradient = GS_NEW(network->pool, float, layer->size * network->microbatch_rows);
    for (int i = 0; i < GS_MOST_LAYER_INPUTS && layer->inputs[i]; i++)
        layer->trained |= layer->inputs[i]->trained;
    layer->previous = network->last;
    *(network->last ? &network->last->next : &network->first) = layer;
    return network->last = layer;
}

gs_tensor *gs_layer_add_tensor(gs_layer *layer, gs_tensor description) {
    gs_network *network = layer->network;
    gs_tensor *tensor = gs_copy(network->pool, &description, 1, sizeof description);
    tensor->layer_name = layer->name;
    tensor->offset = network->parameters;
    tensor->gradient.exponent = GS_FIRST_EXPONENT;
    network->parameters += (tensor->rows * tensor->columns + TENSOR_ALIGNMENT - 1) /
                           TENSOR_ALIGNMENT * TENSOR_ALIGNMENT;
    network->tensors =
        gs_resize(network->pool, network->tensors, network->tensor_count + 1, sizeof(gs_tensor *));
    layer->trained = true;
    return network->tensors[network->tensor_count++] = layer->tensors[layer->tensor_count++] =
               tensor;
}

void gs_layer_add_weights_and_bias(gs_layer *layer, int64_t inputs, int64_t outputs) {
    // LeCun's uniform initialisation: the outputs start with the variance of the inputs.
    const float spread = sqrtf(3 / (float)inputs);
    gs_layer_add_tensor(layer, (gs_tensor){.name = "weights",
                                           .rows = inputs,
                                           .columns = outputs,
                                           .spread = spread,
                                           .decays = true});
    gs_layer_add_tensor(layer, (gs_tensor){"bias", 1, outputs});
}

void gs_network_freeze(gs_network *network) {
    for (gs_layer *layer = network->first; layer; layer = layer->next)
        layer->trained = false;
    network->frozen_tensors = network->tensor_count;
}

void gs_network_forward(gs_network *network, const gs_layer *last) {
    GS_WITHOUT_DENORMALS();
    for (gs_layer *layer = network->first; layer != last->next; layer = layer->next) {
        if (!layer->kind)
            continue;
        layer->kind->forward(layer, &network->microbatch);
        gs_activate(layer->activation, layer->output, network->microbatch.rows * layer->size);
    }
}

double gs_network_loss(gs_network *network) {
    gs_network_forward(network, network->last);
    double loss = 0;
    for (const gs_layer *layer = network->first; layer; layer = layer->next)
        for (int64_t row = 0; layer->loss_weight != 0 && row < network->microbatch.rows; row++)
            loss += (double)layer->loss_weight * layer->output[row];
    return loss;
}

GS_VECTORISED static void add_to(float *restrict totals, const float *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        totals[i] += terms[i];
}

// The first reader of a layer writes that layer's gradient directly. Later readers write to a spare
// buffer, which is then added to it.
static void run_backward(gs_layer *layer, gs_network *network) {
    const int64_t rows = network->microbatch.rows;
    for (int i = 0; i < GS_MOST_LAYER_INPUTS && layer->inputs[i]; i++) {
        gs_layer *input = layer->inputs[i];
        float *place = input->has_gradient ? network->spare[i] : input->gradient;
        layer->input_gradients[i] = input->trained ? place : NULL;
        input->has_gradient = input->trained;
    }
    gs_activate_backward(layer->activation, layer->output, layer->gradient, rows * layer->size);
    layer->kind->backward(layer, &network->microbatch);
    for (int i = 0; i < GS_MOST_LAYER_INPUTS && layer->inputs[i]; i++)
        if (layer->input_gradients[i] == network->spare[i])
            add_to(layer->inputs[i]->gradient, network->spare[i], rows * layer->inputs[i]->size);
}

void gs_network_backward(gs_network *network) {
    GS_WITHOUT_DENORMALS();
    for (gs_layer *layer = network->first; layer; layer = layer->next) {
        layer->has_gradient = layer->trained && layer->loss_weight != 0;
        for (int64_t row = 0; layer->has_gradient && row < network->microbatch.rows; row++)
            layer->gradient[row] = layer->loss_weight;
    }
    for (gs_layer *layer = network->last; layer; layer = layer->previous)
        if (layer->has_gradient)
            run_backward(layer, network);
}

// The outputs lie within [0, 1], or else are NaN, which the loss then shows.
GS_VECTORISED static void add_outputs(int64_t *sums, const float *outputs, int64_t rows,
                                      int64_t size) {
    for (int64_t row = 0; row < rows; row++, outputs += size)
        for (int64_t i = 0; i < size; i++)
            sums[i] += (int32_t)((outputs[i] <= 1 ? outputs[i] : 1) * GS_BATCH_SUM_UNITS);
    sums[size] += rows;
}

void gs_network_add_batch_sums(gs_network *network) {
    gs_network_forward(network, network->averaged);
    add_outputs(network->batch_sums, network->averaged->output, network->microbatch.rows,
                network->averaged->size);
}

void gs_gradient_clear(gs_network *network) {
    for (int i = network->frozen_tensors; i < network->tensor_count; i++) {
        gs_tensor *tensor = network->tensors[i];
        memset(tensor->gradient.values, 0, tensor->rows * tensor->columns * sizeof(int32_t));
        tensor->gradient.bound = 0;
    }
}

bool gs_gradient_fits(const gs_network *network) {
    bool fits = true;
    for (int i = 0; i < network->tensor_count; i++)
        fits &= gs_sums_fit(&network->tensors[i]->gradient);
    return fits;
}

bool gs_gradient_rescale(gs_network *network) {
    bool finite = true;
    for (int i = 0; i < network->tensor_count; i++)
        finite &= gs_sums_rescale(&network->tensors[i]->gradient);
    return finite;
}
