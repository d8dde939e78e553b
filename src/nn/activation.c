#include "src/nn/activation.h"

#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"

enum { CACHED_VALUES = 1024 };

// In one loop, the chain of dependent steps would be too long for the core to overlap the values.
GS_INLINE void apply_sigmoid(float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] = gs_sigmoid_power(values[i]);
    for (int64_t i = 0; i < count; i++)
        values[i] = 1 / gs_sigmoid_divisor(values[i]);
}

GS_VECTORISED void gs_activate(gs_activation activation, float *values, int64_t count) {
    if (activation == GS_RELU)
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] < 0 ? 0 : values[i];
    else if (activation == GS_SIGMOID)
        for (int64_t first = 0; first < count; first += CACHED_VALUES)
            apply_sigmoid(values + first, gs_min(CACHED_VALUES, count - first));
    else if (activation == GS_TANH)
        for (int64_t i = 0; i < count; i++)
            values[i] = gs_fused_tanh(values[i]);
}

GS_VECTORISED void gs_activate_backward(gs_activation activation, const float *outputs,
                                        float *gradient, int64_t count) {
    if (activation == GS_RELU)
        for (int64_t i = 0; i < count; i++)
            gradient[i] = outputs[i] > 0 ? gradient[i] : 0;
    else if (activation == GS_SIGMOID)
        for (int64_t i = 0; i < count; i++)
            gradient[i] *= outputs[i] * (1 - outputs[i]);
    else if (activation == GS_TANH)
        for (int64_t i = 0; i < count; i++)
            gradient[i] *= 1 - outputs[i] * outputs[i];
}
