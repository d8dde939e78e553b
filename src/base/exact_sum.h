// A sum of doubles without rounding, so that the order of the terms cannot matter.
// About 3 ns a term: for statistics and metrics, while hot kernels use plain fixed point.
#pragma once

#include <stdint.h>

enum { GS_EXACT_LIMBS = 67 };

// Starts zeroed. Sums combine by adding their int64 members, as gs_sum_exact does across ranks.
typedef struct {
    int64_t limb[GS_EXACT_LIMBS]; // 32 bits each, from 2^-1074 up, with room for carries
    int64_t uncarried, not_finite;
} gs_exact;

void gs_exact_add(gs_exact *sum, double term);
// Moves carries up, which makes room for 2^31 such sums to be combined.
void gs_exact_carry(gs_exact *sum);
// NaN if any term was not finite.
double gs_exact_value(const gs_exact *sum);
