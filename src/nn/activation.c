#include "src/nn/activation.h"

#include "src/nn/arithmetic.h"

GS_VECTORISED void gs_activate(gs_activation activation, float *values, int64_t count) {
    if (activation == GS_RELU)
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] < 0 ? 0 : values[i];
    else if (activation == GS_SIGMOID)
        for (int64_t i = 0; i < count; i++)
            values[i] = gs_fused_sigmoid(values[i]);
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
