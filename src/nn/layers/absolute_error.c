#include "nn/sequence_layers.h"

#include <math.h>

static void forward(gs_layer *layer, const gs_lane *lane) {
    const int64_t size = layer->inputs[0]->size;
    const float *x = layer->inputs[0]->output, *y = layer->inputs[1]->output;
    for (int64_t row = 0; row < lane->rows; row++, x += size, y += size) {
        float sum = 0;
        for (int64_t i = 0; i < size; i++)
            sum += fabsf(x[i] - y[i]);
        layer->output[row] = sum;
    }
}

static void backward(gs_layer *layer, const gs_lane *lane) {
    const float *x = layer->inputs[0]->output, *y = layer->inputs[1]->output;
    for (int64_t i = 0; i < lane->rows * layer->inputs[0]->size; i++)
        layer->input_gradients[0][i] = layer->loss_weight * (float)((x[i] > y[i]) - (x[i] < y[i]));
}

gs_layer *gs_absolute_error(gs_layer *prediction, gs_layer *target, float weight) {
    static const gs_layer_kind kind = {forward, backward};
    return gs_layer_add(
        prediction->network,
        (gs_layer){&kind, NULL, {prediction, target}, gs_flat(1), .loss_weight = weight});
}
