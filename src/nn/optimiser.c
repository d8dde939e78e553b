#include "src/nn/optimiser.h"

#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"

#include <math.h>

static const double SECOND_MOMENTUM = 0.999, EPSILON = 1e-8;

static gs_span part_within(const gs_tensor *tensor, gs_span span) {
    return (gs_span){gs_max(span.first, tensor->offset),
                     gs_min(span.end, tensor->offset + tensor->rows * tensor->columns)};
}

// Sums the upper and the lower 32 bits of the squares separately, so that neither sum can overflow.
GS_VECTORISED static void sum_squares(const int32_t *values, gs_span span, int64_t *halves) {
    uint64_t upper = 0, lower = 0;
    for (int64_t i = span.first; i < span.end; i++) {
        const uint64_t square = (uint64_t)((int64_t)values[i] * values[i]);
        upper += square >> 32;
        lower += square & UINT32_MAX;
    }
    halves[0] = (int64_t)upper;
    halves[1] = (int64_t)lower;
}

void gs_gradient_squares(const gs_network *network, gs_span span, int64_t *squares) {
    for (int i = 0; i < network->tensor_count; i++)
        sum_squares(network->gradient, part_within(network->tensors[i], span), squares + 2 * i);
}

// The factor that turns the summed gradient into the batch's mean, clipped to the largest norm.
static double gradient_factor(const gs_optimiser *optimiser, const gs_network *network,
                              const gs_update *update) {
    double total = 0;
    for (int i = 0; optimiser->clip > 0 && i < network->tensor_count; i++)
        total += ldexp((double)update->squares[2 * i] * 0x1p32 + (double)update->squares[2 * i + 1],
                       -2 * network->tensors[i]->gradient.exponent);
    const double rows = (double)update->rows, norm = sqrt(total) / rows;
    return (norm > optimiser->clip ? optimiser->clip / norm : 1) / rows;
}

static double scheduled_rate(const gs_optimiser *optimiser, const gs_update *update) {
    const double step = (double)update->step, steps = (double)update->steps;
    const double rise = fmin(1, (step + 1) / fmax(1, optimiser->warm_up * steps));
    return optimiser->rate * rise * (1 - optimiser->decay * (1 - cos(M_PI * step / steps)) / 2);
}

typedef struct {
    float unit; // of the gradient's sums
    float weight_decay, momentum, rate, epsilon;
} constants;

GS_VECTORISED static void step_sgd(float *restrict weights, const int32_t *sums,
                                   float *restrict velocity, gs_span span, constants with) {
    for (int64_t i = span.first; i < span.end; i++) {
        const float gradient = (float)sums[i] * with.unit + with.weight_decay * weights[i];
        velocity[i] = with.momentum * velocity[i] + gradient;
        weights[i] -= with.rate * velocity[i];
    }
}

GS_VECTORISED static void step_adam(float *restrict weights, const int32_t *sums,
                                    float *restrict mean, float *restrict square, gs_span span,
                                    constants with) {
    for (int64_t i = span.first; i < span.end; i++) {
        const float gradient = (float)sums[i] * with.unit + with.weight_decay * weights[i];
        mean[i] += (1 - with.momentum) * (gradient - mean[i]);
        square[i] += (float)(1 - SECOND_MOMENTUM) * (gradient * gradient - square[i]);
        weights[i] -= with.rate * mean[i] / (sqrtf(square[i]) + with.epsilon);
    }
}

void gs_optimiser_update(const gs_optimiser *optimiser, gs_network *network,
                         const gs_update *update) {
    GS_WITHOUT_DENORMALS();
    const double factor = gradient_factor(optimiser, network, update);
    double rate = scheduled_rate(optimiser, update);
    // Adam's bias corrections are folded into the rate and the epsilon.
    const double count = (double)update->step + 1,
                 second_correction = sqrt(1 - pow(SECOND_MOMENTUM, count));
    if (optimiser->kind == GS_ADAM)
        rate *= second_correction / (1 - pow(optimiser->momentum, count));
    for (int i = network->frozen_tensors; i < network->tensor_count; i++) {
        const gs_tensor *tensor = network->tensors[i];
        const gs_span span = part_within(tensor, update->span);
        const int64_t full = optimiser->kind == GS_ADAM ? optimiser->full_rate_inputs : 0;
        const double cut = full && tensor->rows > full ? (double)full / (double)tensor->rows : 1;
        const constants with = {.unit = ldexp(factor, -tensor->gradient.exponent),
                                .weight_decay = tensor->decays ? optimiser->weight_decay : 0,
                                .momentum = optimiser->momentum,
                                .rate = rate * cut,
                                .epsilon = EPSILON * second_correction};
        if (optimiser->kind == GS_SGD)
            step_sgd(network->weights, network->gradient, update->moments[0], span, with);
        else
            step_adam(network->weights, network->gradient, update->moments[0], update->moments[1],
                      span, with);
    }
}
