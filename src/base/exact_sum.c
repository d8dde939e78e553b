#include "src/base/exact_sum.h"

#include <math.h>
#include <string.h>

enum { LIMB_BITS = 32, LEAST_EXPONENT = -1074, MOST_UNCARRIED = 1 << 29 };
static const uint64_t LIMB_MASK = 0xffffffff;

void gs_exact_add(gs_exact *sum, double term) {
    if (!isfinite(term)) {
        sum->not_finite++;
        return;
    }
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const unsigned exponent = bits >> 52 & 0x7ff;
    const uint64_t mantissa = (bits & 0xfffffffffffff) | (uint64_t)(exponent != 0) << 52;
    const unsigned position = exponent ? exponent - 1 : 0, shift = position % LIMB_BITS;
    const uint64_t upper = mantissa >> (LIMB_BITS - shift);
    const int64_t sign = bits >> 63 ? -1 : 1;
    int64_t *limb = sum->limb + position / LIMB_BITS;
    limb[0] += sign * (int64_t)(mantissa << shift & LIMB_MASK);
    limb[1] += sign * (int64_t)(upper & LIMB_MASK);
    limb[2] += sign * (int64_t)(upper >> LIMB_BITS);
    if (++sum->uncarried >= MOST_UNCARRIED)
        gs_exact_carry(sum);
}

void gs_exact_carry(gs_exact *sum) {
    for (int i = 0; i + 1 < GS_EXACT_LIMBS; i++) {
        sum->limb[i + 1] += sum->limb[i] >> LIMB_BITS;
        sum->limb[i] &= (int64_t)LIMB_MASK;
    }
    sum->uncarried = 0;
}

double gs_exact_value(const gs_exact *sum) {
    if (sum->not_finite)
        return NAN;
    gs_exact magnitude = *sum;
    gs_exact_carry(&magnitude);
    const int sign = magnitude.limb[GS_EXACT_LIMBS - 1] < 0 ? -1 : 1;
    for (int i = 0; i < GS_EXACT_LIMBS; i++)
        magnitude.limb[i] *= sign;
    gs_exact_carry(&magnitude);
    double value = 0;
    for (int i = 0; i < GS_EXACT_LIMBS; i++)
        if (magnitude.limb[i])
            value += ldexp((double)magnitude.limb[i], i * LIMB_BITS + LEAST_EXPONENT);
    return sign * value;
}
