#include "src/tree/loss.h"

#include "src/base/vector_math.h"

#include <math.h>

// A row's loss is counted in steps of 1 / LOSS_STEPS, up to LARGEST_LOSS.
static const float LOSS_STEPS = 0x1p24f, LARGEST_LOSS = 127;

// These caps only bind in a diverging fit, whose sums they keep finite.
static const float LARGEST_EXPONENT = 12, LARGEST_RESIDUAL = 1024;

GS_INLINE float at_most(float value, float limit) {
    return value < limit ? value : limit;
}

// In one loop, the chain of dependent steps would be too long for the core to overlap the rows.
GS_INLINE void derive_logistic(float thief_weight, const float *scores, const float *targets,
                               int64_t count, float *restrict gradients, float *restrict hessians) {
    for (int64_t i = 0; i < count; i++) {
        const float margin = (2 * targets[i] - 1) * scores[i];
        gradients[i] = copysignf(at_most(fabsf(margin), 80), margin);
    }
    for (int64_t i = 0; i < count; i++)
        gradients[i] = gs_exp_within_range(gradients[i]);
    for (int64_t i = 0; i < count; i++) {
        const float weight = 1 + targets[i] * (thief_weight - 1), miss = 1 / (1 + gradients[i]);
        gradients[i] = (1 - 2 * targets[i]) * weight * miss;
        hessians[i] = weight * miss * (1 - miss);
    }
}

GS_VECTORISED void gs_loss_derive(const gs_loss *loss, const float *scores, const float *targets,
                                  int64_t count, float *restrict gradients,
                                  float *restrict hessians) {
    const float thief_weight = loss->thief_weight, limit = LARGEST_RESIDUAL * loss->gradient_size;
    if (loss->kind == GS_LOGISTIC_LOSS)
        derive_logistic(thief_weight, scores, targets, count, gradients, hessians);
    else if (loss->kind == GS_EXPONENTIAL_LOSS)
        for (int64_t i = 0; i < count; i++) {
            const float sign = 1 - 2 * targets[i], weight = sign < 0 ? thief_weight : 1;
            hessians[i] = weight * gs_exp(at_most(sign * scores[i] / 2, LARGEST_EXPONENT));
            gradients[i] = sign * hessians[i];
        }
    else
        for (int64_t i = 0; i < count; i++) {
            const float residual = scores[i] - targets[i];
            gradients[i] = copysignf(at_most(fabsf(residual), limit), residual);
            hessians[i] = 1;
        }
}

// The loss that one step of the integer sum stands for.
static double loss_step(const gs_loss *loss) {
    const double largest_weight = fmaxf(loss->thief_weight, 1);
    return largest_weight * loss->gradient_size * loss->gradient_size / LOSS_STEPS;
}

GS_INLINE int32_t to_steps(float loss) {
    return (int32_t)(at_most(loss, LARGEST_LOSS) * LOSS_STEPS + 0.5f);
}

GS_VECTORISED int64_t gs_loss_sum(const gs_loss *loss, const float *scores, const float *targets,
                                  int64_t count) {
    const float honest_weight = 1 / fmaxf(loss->thief_weight, 1),
                gradient_size = loss->gradient_size;
    const float thief_weight = loss->thief_weight * honest_weight;
    int64_t sum = 0;
    if (loss->kind == GS_SQUARED_LOSS)
        for (int64_t i = 0; i < count; i++) {
            const float residual = (scores[i] - targets[i]) / gradient_size;
            sum += to_steps(residual * residual);
        }
    else
        for (int64_t i = 0; i < count; i++) {
            const float sign = 1 - 2 * targets[i], weight = sign < 0 ? thief_weight : honest_weight;
            sum += to_steps(weight * gs_log(1 + gs_exp(sign * scores[i])));
        }
    return sum;
}

double gs_loss_value(const gs_loss *loss, int64_t sum) {
    return (double)sum * loss_step(loss);
}
