#include "src/base/vector_math.h"
#include "src/nn/layers.h"

GS_VECTORISED static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const float *values = layer->inputs[0]->output, *logits = layer->inputs[1]->output;
    for (int64_t i = 0, count = microbatch->rows * layer->size; i < count; i++)
        layer->output[i] = values[i] * gs_sigmoid(logits[i]);
}

GS_VECTORISED static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const float *logits = layer->inputs[1]->output;
    float *for_values = layer->input_gradients[0], *for_logits = layer->input_gradients[1];
    const int64_t count = microbatch->rows * layer->size;
    for (int64_t i = 0; for_values && i < count; i++)
        for_values[i] = layer->gradient[i] * gs_sigmoid(logits[i]);
    for (int64_t i = 0; for_logits && i < count; i++)
        for_logits[i] = layer->gradient[i] * layer->output[i] * gs_sigmoid(-logits[i]);
}

gs_layer *gs_gate(gs_layer *input, gs_layer *logits) {
    static const gs_layer_kind kind = {forward, backward};
    return gs_layer_add(
        input->network,
        (gs_layer){.kind = &kind, .inputs = {input, logits}, .shape = input->shape});
}
