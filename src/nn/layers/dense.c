#include "src/nn/layers.h"

// A ReLU leaves zeros in half or more of its outputs, and of its gradient.
static bool skips_zeros(const gs_layer *factor, int64_t columns) {
    return factor->activation == GS_RELU && columns >= GS_LEAST_SPARSE_COLUMNS;
}

static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const gs_layer *input = layer->inputs[0];
    const gs_product product = {.rows = microbatch->rows,
                                .columns = layer->size,
                                .depth = input->size,
                                .a = input->output,
                                .a_row = {input->size},
                                .a_depth = {1},
                                .a_sparse = skips_zeros(input, layer->size),
                                .b = layer->tensors[0]->values,
                                .b_stride = layer->size,
                                .c = layer->output,
                                .c_stride = layer->size,
                                .bias = layer->tensors[1]->values};
    gs_multiply(layer->network->simd, &product);
}

static void add_parameter_gradients(gs_layer *layer, int64_t rows) {
    const gs_layer *input = layer->inputs[0];
    float *transposed_input = layer->self;
    gs_product product = {.rows = input->size,
                          .columns = layer->size,
                          .depth = rows,
                          .a = input->output,
                          .a_row = {1},
                          .a_depth = {input->size},
                          .b = layer->gradient,
                          .b_stride = layer->size,
                          .sums = &layer->tensors[0]->gradient};
    if (skips_zeros(input, layer->size)) {
        gs_transpose(layer->network->simd, input->output, input->size, rows, input->size,
                     transposed_input, rows);
        product.a = transposed_input;
        product.a_row.stride = rows;
        product.a_depth.stride = 1;
        product.a_sparse = true;
    }
    gs_multiply(layer->network->simd, &product);
    gs_sums_add_rows(&layer->tensors[1]->gradient, layer->gradient, rows, layer->size, layer->size);
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const gs_layer *input = layer->inputs[0];
    const gs_product for_input = {.rows = microbatch->rows,
                                  .columns = input->size,
                                  .depth = layer->size,
                                  .a = layer->gradient,
                                  .a_row = {layer->size},
                                  .a_depth = {1},
                                  .a_sparse = skips_zeros(layer, input->size),
                                  .b = layer->tensors[0]->values,
                                  .b_stride = layer->size,
                                  .b_transposed = true,
                                  .c = layer->input_gradients[0],
                                  .c_stride = input->size};
    if (layer->input_gradients[0])
        gs_multiply(layer->network->simd, &for_input);
    add_parameter_gradients(layer, microbatch->rows);
}

gs_layer *gs_dense(const char *name, gs_layer *input, int64_t units, gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    gs_layer *layer = gs_layer_add(input->network, (gs_layer){.kind = &kind,
                                                              .name = name,
                                                              .inputs = {input},
                                                              .shape = gs_flat(units),
                                                              .activation = activation});
    if (skips_zeros(input, units))
        layer->self = gs_alloc(layer->network->pool, input->size * layer->network->microbatch_rows,
                               sizeof(float));
    gs_layer_add_weights_and_bias(layer, input->size, units);
    return layer;
}
