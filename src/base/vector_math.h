// Elementary functions that vectorise, and give the same bits in a loop's body and in its tail.
// The C library's vector and scalar versions differ, which would tie a result to a row's position.
#pragma once

#include "src/base/simd.h"

#include <stdint.h>
#include <string.h>

GS_INLINE uint32_t gs_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

GS_INLINE float gs_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// For x in [-87, 88]. Relative error below 3e-7.
GS_INLINE float gs_exp_within_range(float x) {
    // Adding 1.5 * 2^23 rounds x / ln 2 to a whole number, which lands in the low bits.
    const float shifted = x * 1.44269504f + 0x1.8p23f;
    const float power = shifted - 0x1.8p23f;
    const float r = x - power * 0.693359375f + power * 2.12194440e-4f;
    const float tail = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f));
    const float series = 1 + r * (1 + r * (0.5f + r * (1 / 6.0f + r * tail)));
    return series * gs_bits_float((gs_float_bits(shifted) + 127) << 23);
}

// Saturates outside that range; NaN stays NaN.
GS_INLINE float gs_exp(float x) {
    x = x < -87.0f ? -87.0f : x;
    return gs_exp_within_range(x > 88.0f ? 88.0f : x);
}

// For positive normal numbers only.
GS_INLINE float gs_log(float x) {
    const uint32_t sqrt_half = 0x3f3504f3;
    const uint32_t offset = gs_float_bits(x) - sqrt_half;
    const float power = (float)((int32_t)offset >> 23);
    const float mantissa = gs_bits_float((offset & 0x7fffff) + sqrt_half);
    const float s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
    const float series = 1 + s2 * (1 / 3.0f + s2 * (0.2f + s2 * (1 / 7.0f + s2 * (1 / 9.0f))));
    return power * 0.693147181f + 2 * s * series;
}

GS_INLINE float gs_sigmoid(float x) {
    return 1 / (1 + gs_exp(-x));
}

// Absolute error below 3e-7.
GS_INLINE float gs_tanh(float x) {
    return 1 - 2 / (1 + gs_exp(2 * x));
}
