// Unsigned integers in the order of the floats that they stand for. No number gives 0.
#pragma once

#include "src/base/vector_math.h"

// Adding zero makes -0 equal to 0.
GS_INLINE uint32_t gs_float_order(float value) {
    const uint32_t bits = gs_float_bits(value + 0.0f);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

GS_INLINE float gs_order_float(uint32_t order) {
    return gs_bits_float(order >> 31 ? order ^ 1u << 31 : ~order);
}
