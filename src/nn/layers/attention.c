#include "src/nn/arithmetic.h"
#include "src/nn/layers.h"

typedef struct {
    float *weights;    // [rows][steps]
    float *v_gradient; // of one micro-batch
} attention;

GS_INLINE void softmax(float *scores, int64_t count) {
    float largest = scores[0], total = 0;
    for (int64_t i = 1; i < count; i++)
        largest = scores[i] > largest ? scores[i] : largest;
    for (int64_t i = 0; i < count; i++)
        scores[i] = gs_exp(scores[i] - largest);
    for (int64_t i = 0; i < count; i++)
        total += scores[i];
    for (int64_t i = 0; i < count; i++)
        scores[i] /= total;
}

GS_VECTORISED static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const attention *self = layer->self;
    const gs_layer *values = layer->inputs[0], *keys = layer->inputs[1];
    const int64_t steps = values->shape.width, width = layer->size;
    const int64_t key_width = keys->shape.channels;
    memset(layer->output, 0, microbatch->rows * width * sizeof(float));
    for (int64_t row = 0; row < microbatch->rows; row++) {
        const int64_t first = row * steps, end = first + steps;
        for (int64_t at = first; at < end; at++)
            self->weights[at] =
                gs_dot(layer->tensors[0]->values, keys->output + at * key_width, key_width);
        softmax(self->weights + first, steps);
        for (int64_t at = first; at < end; at++)
            gs_add_multiple(layer->output + row * width, self->weights[at],
                            values->output + at * width, width);
    }
}

GS_VECTORISED static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const attention *self = layer->self;
    const gs_layer *values = layer->inputs[0], *keys = layer->inputs[1];
    const int64_t steps = values->shape.width, width = layer->size;
    const int64_t key_width = keys->shape.channels;
    float *for_values = layer->input_gradients[0], *for_keys = layer->input_gradients[1];
    memset(self->v_gradient, 0, key_width * sizeof(float));
    for (int64_t row = 0; row < microbatch->rows; row++) {
        const float *gradient = layer->gradient + row * width;
        const float mean_effect = gs_dot(gradient, layer->output + row * width, width);
        for (int64_t at = row * steps; at < (row + 1) * steps; at++) {
            const float effect = gs_dot(gradient, values->output + at * width, width);
            const float for_score = self->weights[at] * (effect - mean_effect);
            gs_add_multiple(self->v_gradient, for_score, keys->output + at * key_width, key_width);
            if (for_values)
                gs_set_multiple(for_values + at * width, self->weights[at], gradient, width);
            if (for_keys)
                gs_set_multiple(for_keys + at * key_width, for_score, layer->tensors[0]->values,
                                key_width);
        }
    }
    gs_sums_add(&layer->tensors[0]->gradient, 0, self->v_gradient, key_width);
}

gs_layer *gs_attention(const char *name, gs_layer *values, gs_layer *keys) {
    static const gs_layer_kind kind = {forward, backward};
    gs_network *network = values->network;
    const int64_t key_width = keys->shape.channels, steps = values->shape.width;
    const attention self = {
        gs_alloc(network->pool, network->microbatch_rows * steps, sizeof(float)),
        GS_NEW(network->pool, float, key_width)};
    gs_layer *layer = gs_layer_add(network, (gs_layer){.kind = &kind,
                                                       .name = name,
                                                       .inputs = {values, keys},
                                                       .shape = gs_flat(values->shape.channels)});
    layer->self = gs_copy(network->pool, &self, 1, sizeof self);
    gs_layer_add_tensor(layer, (gs_tensor){"v", 1, key_width, .spread = 1 / sqrtf((float)key_width),
                                           .decays = true});
    return layer;
}

const float *gs_attention_weights(const gs_layer *layer) {
    return ((const attention *)layer->self)->weights;
}
