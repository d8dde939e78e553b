#include "src/base/random.h"
#include "src/nn/layers.h"

#include <string.h>

typedef struct {
    uint64_t key;
    float share;
} dropout;

// Both directions draw the same mask, so it is never stored.
GS_VECTORISED static void drop(const gs_layer *layer, const gs_microbatch *microbatch,
                               const float *from, float *restrict to) {
    const dropout *self = layer->self;
    const uint32_t limit = (uint32_t)(self->share * 0x1p32);
    const float gain = 1 / (1 - self->share);
    for (int64_t row = 0, size = layer->size; row < microbatch->rows;
         row++, from += size, to += size) {
        const uint64_t stream =
            gs_draw(gs_draw(microbatch->stream, self->key), microbatch->keys[row]);
        for (int64_t i = 0; i < size; i++)
            to[i] = from[i] * ((uint32_t)gs_draw(stream, i) < limit ? 0 : gain);
    }
}

static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    if (microbatch->training)
        drop(layer, microbatch, layer->inputs[0]->output, layer->output);
    else
        memcpy(layer->output, layer->inputs[0]->output,
               microbatch->rows * layer->size * sizeof(float));
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    drop(layer, microbatch, layer->gradient, layer->input_gradients[0]);
}

gs_layer *gs_dropout(const char *name, gs_layer *input, float share) {
    static const gs_layer_kind kind = {forward, backward};
    if (share == 0)
        return input;
    const dropout self = {gs_hash_text(name), share};
    gs_layer *layer = gs_layer_add(
        input->network,
        (gs_layer){.kind = &kind, .name = name, .inputs = {input}, .shape = input->shape});
    layer->self = gs_copy(input->network->pool, &self, 1, sizeof self);
    return layer;
}
