#include "nn/layers.h"

static void forward(gs_layer *layer, const gs_lane *lane) {
    const gs_layer *input = layer->inputs[0];
    const gs_product product = {lane->rows,
                                layer->size,
                                input->size,
                                .a = input->output,
                                .a_row = {input->size},
                                .a_depth = {1},
                                .b = layer->tensors[0]->values,
                                .b_stride = layer->size,
                                .c = layer->output,
                                .c_stride = layer->size,
                                .bias = layer->tensors[1]->values};
    gs_multiply(layer->network->simd, &product);
}

static void backward(gs_layer *layer, const gs_lane *lane) {
    const gs_layer *input = layer->inputs[0];
    const gs_product for_weights = {input->size,
                                    layer->size,
                                    lane->rows,
                                    .a = input->output,
                                    .a_row = {1},
                                    .a_depth = {input->size},
                                    .b = layer->gradient,
                                    .b_stride = layer->size,
                                    .sums = &layer->tensors[0]->gradient};
    const gs_product for_input = {lane->rows,
                                  input->size,
                                  layer->size,
                                  .a = layer->gradient,
                                  .a_row = {layer->size},
                                  .a_depth = {1},
                                  .b = layer->tensors[0]->values,
                                  .b_stride = layer->size,
                                  .b_transposed = true,
                                  .c = layer->input_gradients[0],
                                  .c_stride = input->size};
    gs_sums_add_rows(&layer->tensors[1]->gradient, layer->gradient, lane->rows, layer->size);
    if (layer->input_gradients[0])
        gs_multiply(layer->network->simd, &for_input);
    gs_multiply(layer->network->simd, &for_weights);
}

gs_layer *gs_dense(const char *name, gs_layer *input, int64_t units, gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    gs_layer *layer =
        gs_layer_add(input->network, (gs_layer){&kind, name, {input}, gs_flat(units), activation});
    gs_layer_add_weights_and_bias(layer, input->size, units);
    return layer;
}
