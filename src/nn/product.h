// The one matrix product behind every layer: C = A B, with A[rows][depth] and B[depth][columns].
//
// A row of C gets the same bits wherever it lies and however many rows there are, which sgemm does
// not promise. On x86 our own kernels do the work; elsewhere OpenBLAS does.
#pragma once

#include "base/simd.h"
#include "nn/sums.h"

// Where index i lies: at `at[i]` if there is such a table, or else at `i * stride`.
typedef struct {
    int64_t stride;
    const int64_t *at;
} gs_axis;

GS_INLINE int64_t gs_axis_offset(gs_axis axis, int64_t i) {
    return axis.at ? axis.at[i] : i * axis.stride;
}

typedef struct {
    int64_t rows, columns, depth; // all positive
    // A[i][k] lies at the sum of its two offsets. Swapping the axes transposes A, and tables let
    // a convolution read its patches in place.
    const float *a;
    gs_axis a_row, a_depth;
    const float *b;
    int64_t b_stride;
    bool b_transposed; // `b` holds [columns][depth]; for many small products, transpose it once
    // The result goes to `c`, added to the bias or to what `c` holds if either is asked for...
    float *c;
    int64_t c_stride;
    const float *bias;
    bool accumulate;
    // ...or else it is added to these sums, [rows][columns].
    gs_sums *sums;
} gs_product;

void gs_multiply(gs_simd simd, const gs_product *product);

// From `from[rows][columns]` to `to[columns][rows]`.
void gs_transpose(gs_simd simd, const float *from, int64_t from_stride, int64_t rows,
                  int64_t columns, float *to, int64_t to_stride);
