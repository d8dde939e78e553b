#include "src/nn/arithmetic.h"
#include "src/nn/layers.h"

// Keeps the logarithms of a dead or saturated unit finite.
static const float LEAST_MEAN = 1e-6f;

typedef enum { SQUARED, ABSOLUTE, ENTROPY } distance;

GS_INLINE float term_of(distance kind, float x, float target) {
    if (kind == ENTROPY)
        return (x > 0 ? x : 0) - x * target + gs_log(1 + gs_exp(-fabsf(x)));
    return kind == SQUARED ? 0.5f * (x - target) * (x - target) : fabsf(x - target);
}

GS_INLINE float slope_of(distance kind, float x, float target) {
    if (kind == ENTROPY)
        return gs_sigmoid(x) - target;
    return kind == SQUARED ? x - target : (float)((x > target) - (x < target));
}

GS_INLINE float if_known(float target, float value) {
    return isnan(target) ? 0 : value;
}

GS_INLINE void sum_terms(gs_layer *layer, const gs_microbatch *microbatch, distance kind) {
    const int64_t size = layer->inputs[0]->size, whole = size - size % GS_PARTIAL_SUMS;
    const float *x = layer->inputs[0]->output, *y = layer->inputs[1]->output;
    for (int64_t row = 0; row < microbatch->rows; row++, x += size, y += size) {
        float partial[GS_PARTIAL_SUMS] = {0};
        for (int64_t i = 0; i < whole; i += GS_PARTIAL_SUMS)
#pragma GCC unroll 1
            for (int k = 0; k < GS_PARTIAL_SUMS; k++)
                partial[k] += if_known(y[i + k], term_of(kind, x[i + k], y[i + k]));
        float sum = gs_add_partial_sums(partial);
        for (int64_t i = whole; i < size; i++)
            sum += if_known(y[i], term_of(kind, x[i], y[i]));
        layer->output[row] = sum;
    }
}

GS_INLINE void take_slopes(gs_layer *layer, const gs_microbatch *microbatch, distance kind) {
    const int64_t size = layer->inputs[0]->size;
    const float *x = layer->inputs[0]->output, *y = layer->inputs[1]->output;
    float *restrict gradient = layer->input_gradients[0];
    const float weight = layer->loss_weight;
    for (int64_t i = 0; i < microbatch->rows * size; i++)
        gradient[i] = if_known(y[i], weight * slope_of(kind, x[i], y[i]));
}

GS_VECTORISED static void squared_forward(gs_layer *layer, const gs_microbatch *microbatch) {
    sum_terms(layer, microbatch, SQUARED);
}

GS_VECTORISED static void squared_backward(gs_layer *layer, const gs_microbatch *microbatch) {
    take_slopes(layer, microbatch, SQUARED);
}

GS_VECTORISED static void absolute_forward(gs_layer *layer, const gs_microbatch *microbatch) {
    sum_terms(layer, microbatch, ABSOLUTE);
}

GS_VECTORISED static void absolute_backward(gs_layer *layer, const gs_microbatch *microbatch) {
    take_slopes(layer, microbatch, ABSOLUTE);
}

GS_VECTORISED static void entropy_forward(gs_layer *layer, const gs_microbatch *microbatch) {
    sum_terms(layer, microbatch, ENTROPY);
}

GS_VECTORISED static void entropy_backward(gs_layer *layer, const gs_microbatch *microbatch) {
    take_slopes(layer, microbatch, ENTROPY);
}

static gs_layer *add_loss(const gs_layer_kind *kind, gs_layer *input, gs_layer *target,
                          float weight) {
    return gs_layer_add(input->network, (gs_layer){.kind = kind,
                                                   .inputs = {input, target},
                                                   .shape = gs_flat(1),
                                                   .loss_weight = weight});
}

gs_layer *gs_squared_error(gs_layer *prediction, gs_layer *target, float weight) {
    static const gs_layer_kind kind = {squared_forward, squared_backward};
    return add_loss(&kind, prediction, target, weight);
}

gs_layer *gs_absolute_error(gs_layer *prediction, gs_layer *target, float weight) {
    static const gs_layer_kind kind = {absolute_forward, absolute_backward};
    return add_loss(&kind, prediction, target, weight);
}

gs_layer *gs_cross_entropy(gs_layer *logits, gs_layer *target, float weight) {
    static const gs_layer_kind kind = {entropy_forward, entropy_backward};
    return add_loss(&kind, logits, target, weight);
}

static float batch_mean(const gs_network *network, int64_t unit) {
    const double rows = (double)network->batch_sums[network->averaged->size];
    const float mean = (float)((double)network->batch_sums[unit] / GS_BATCH_SUM_UNITS / rows);
    return fminf(fmaxf(mean, LEAST_MEAN), 1 - LEAST_MEAN);
}

// The penalty belongs to the batch. Every row outputs all of it, so that their mean equals it.
static void sparsity_forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const float wanted = *(const float *)layer->self;
    float term = 0;
    for (int64_t unit = 0; microbatch->training && unit < layer->inputs[0]->size; unit++) {
        const float mean = batch_mean(layer->network, unit);
        term += wanted * gs_log(wanted / mean) + (1 - wanted) * gs_log((1 - wanted) / (1 - mean));
    }
    for (int64_t row = 0; row < microbatch->rows; row++)
        layer->output[row] = term;
}

static void sparsity_backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const float wanted = *(const float *)layer->self;
    const int64_t units = layer->inputs[0]->size;
    float *gradient = layer->input_gradients[0];
    for (int64_t unit = 0; unit < units; unit++) {
        const float mean = batch_mean(layer->network, unit);
        gradient[unit] = layer->loss_weight * ((1 - wanted) / (1 - mean) - wanted / mean);
    }
    for (int64_t row = 1; row < microbatch->rows; row++)
        memcpy(gradient + row * units, gradient, (size_t)units * sizeof *gradient);
}

gs_layer *gs_sparsity(gs_layer *units, float wanted, float weight) {
    static const gs_layer_kind kind = {sparsity_forward, sparsity_backward};
    gs_network *network = units->network;
    network->averaged = units;
    network->batch_sums = GS_NEW(network->pool, int64_t, units->size + 1);
    gs_layer *layer = add_loss(&kind, units, NULL, weight);
    layer->self = gs_copy(network->pool, &wanted, 1, sizeof wanted);
    return layer;
}
