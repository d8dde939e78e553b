#include "nn/activation.h"

#include "base/vector_math.h"

#include <math.h>

// gs_sigmoid in half the time. Explicit fused operations round alike in a loop's body and tail.
GS_INLINE float fused_sigmoid(float x) {
    float power = x * (float)-M_LOG2E;
    power = power < -126 ? -126 : power;
    power = power > 126 ? 126 : power;
    const float shifted = power + 0x1.8p23f; // the nearest whole number lands in the low bits
    const float r = (power - (shifted - 0x1.8p23f)) * (float)M_LN2;
    const float tail = fmaf(r, fmaf(r, fmaf(r, 1 / 720.0f, 1 / 120.0f), 1 / 24.0f), 1 / 6.0f);
    const float series = fmaf(r, fmaf(r, fmaf(r, tail, 0.5f), 1), 1);
    return 1 / fmaf(series, gs_bits_float((gs_float_bits(shifted) + 127) << 23), 1);
}

GS_VECTORISED void gs_activate(gs_activation activation, float *values, int64_t count) {
    if (activation == GS_RELU)
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] < 0 ? 0 : values[i];
    else if (activation == GS_SIGMOID)
        for (int64_t i = 0; i < count; i++)
            values[i] = fused_sigmoid(values[i]);
    else if (activation == GS_TANH)
        for (int64_t i = 0; i < count; i++)
            values[i] = fmaf(2, fused_sigmoid(2 * values[i]), -1);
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
