// A product with one column would leave the vectors nearly empty, so this one takes dot products.
#include "src/nn/arithmetic.h"
#include "src/nn/layers.h"

GS_VECTORISED static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const gs_layer *input = layer->inputs[0];
    const int64_t channels = input->shape.channels;
    const float *weights = layer->tensors[0]->values, bias = layer->tensors[1]->values[0];
    for (int64_t at = 0; at < microbatch->rows * layer->size; at++)
        layer->output[at] = bias + gs_dot(weights, input->output + at * channels, channels);
}

GS_VECTORISED static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const gs_layer *input = layer->inputs[0];
    const int64_t channels = input->shape.channels, steps = microbatch->rows * layer->size;
    float *for_weights = memset(layer->self, 0, (size_t)channels * sizeof(float));
    for (int64_t at = 0; at < steps; at++) {
        gs_add_multiple(for_weights, layer->gradient[at], input->output + at * channels, channels);
        if (layer->input_gradients[0])
            gs_set_multiple(layer->input_gradients[0] + at * channels, layer->gradient[at],
                            layer->tensors[0]->values, channels);
    }
    gs_sums_add(&layer->tensors[0]->gradient, 0, for_weights, channels);
    gs_sums_add_rows(&layer->tensors[1]->gradient, layer->gradient, steps, 1, 1);
}

gs_layer *gs_step_score(const char *name, gs_layer *input) {
    static const gs_layer_kind kind = {forward, backward};
    gs_layer *layer = gs_layer_add(input->network, (gs_layer){.kind = &kind,
                                                              .name = name,
                                                              .inputs = {input},
                                                              .shape = {1, input->shape.width, 1}});
    layer->self = GS_NEW(input->network->pool, float, input->shape.channels);
    gs_layer_add_weights_and_bias(layer, input->shape.channels, 1);
    return layer;
}
