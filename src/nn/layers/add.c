#include "src/nn/layers.h"

#include <string.h>

GS_VECTORISED static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const float *left = layer->inputs[0]->output, *right = layer->inputs[1]->output;
    for (int64_t i = 0, count = microbatch->rows * layer->size; i < count; i++)
        layer->output[i] = left[i] + right[i];
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    for (int i = 0; i < 2; i++)
        if (layer->input_gradients[i])
            memcpy(layer->input_gradients[i], layer->gradient,
                   microbatch->rows * layer->size * sizeof(float));
}

gs_layer *gs_add(gs_layer *left, gs_layer *right) {
    static const gs_layer_kind kind = {forward, backward};
    return gs_layer_add(left->network,
                        (gs_layer){.kind = &kind, .inputs = {left, right}, .shape = left->shape});
}
