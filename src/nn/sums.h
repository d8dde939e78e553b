// A gradient summed in 32-bit fixed point, so that it does not matter which rank adds which
// micro-batch.
//
// Each term is scaled by a power of two, rounded and added. Nothing checks for overflow element by
// element. Instead, each pass over the sums adds its largest magnitude to `bound`. If the bound
// passes 31 bits, the caller lowers the exponent and sums the batch again.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t *values; // they wrap around, and mean nothing unless gs_sums_fit
    int exponent;    // a term is multiplied by 2^exponent and rounded
    int64_t bound;   // no sum can exceed it; add the bounds when adding the sums of ranks
} gs_sums;

enum { GS_FIRST_EXPONENT = 40, GS_LEAST_EXPONENT = -80, GS_MOST_EXPONENT = 80 };

// Adds one term to each of the sums from `first` on.
void gs_sums_add(gs_sums *sums, int64_t first, const float *terms, int64_t count);
// Adds every row of `terms[rows][stride]`, as a bias needs.
void gs_sums_add_rows(gs_sums *sums, const float *terms, int64_t rows, int64_t columns,
                      int64_t stride);
// For kernels that add to the sums themselves. Takes the float bits of their largest scaled term.
void gs_sums_raise_bound(gs_sums *sums, uint32_t peak_bits);

static inline bool gs_sums_fit(const gs_sums *sums) {
    return sums->bound <= INT32_MAX;
}

// Chooses the next exponent from the bound. Returns false if none is small enough, as happens when
// the terms are not finite.
bool gs_sums_rescale(gs_sums *sums);
