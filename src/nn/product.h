// The one matrix product behind every layer: C = A B, with A[rows][depth] and B[depth][columns].
//
// A row of C gets the same bits wherever it lies and however many rows there are, which sgemm does
// not promise. On x86 our own kernels do the work; elsewhere OpenBLAS does.
#pragma once

#include "src/base/simd.h"
#include "src/nn/sums.h"

enum { GS_LEAST_SPARSE_COLUMNS = 256 };

// Where index i lies: at `at[i]` if there is such a table, or else at `i * stride`.
typedef struct {
    int64_t stride;
    const int64_t *at;
} gs_offsets;

GS_INLINE int64_t gs_offset_at(gs_offsets offsets, int64_t i) {
    return offsets.at ? offsets.at[i] : i * offsets.stride;
}

// Part of a matrix in memory, to copy or to prefetch.
typedef struct {
    const float *values;
    int64_t rows, columns, stride;
} gs_region;

// Part `part` of `parts` of the region's rows.
static inline gs_region gs_region_part(gs_region whole, int64_t parts, int64_t part) {
    const int64_t first = whole.rows * part / parts;
    return (gs_region){whole.values + first * whole.stride, whole.rows * (part + 1) / parts - first,
                       whole.columns, whole.stride};
}

// Describes `count` contiguous values as rows that are short enough to prefetch at once. A last,
// partial row is left out.
static inline gs_region gs_region_of(const float *values, int64_t count) {
    enum { ROW = 128 };
    return (gs_region){values, count / ROW, ROW, ROW};
}

typedef struct {
    int64_t rows, columns, depth; // all positive
    // A[i][k] lies at the sum of its two offsets. Swapping them transposes A, and tables let
    // a convolution read its patches in place.
    const float *a;
    gs_offsets a_row, a_depth;
    const float *b;
    int64_t b_stride;
    const float *packed; // if not null, stands for `b`; see gs_pack
    // The result goes to `c`, added to the bias if there is one...
    float *c;
    int64_t c_stride;
    const float *bias;
    // ...or else it is added to these sums, [rows][columns].
    gs_sums *sums;
    gs_region upcoming; // what the caller reads next; it is prefetched during the product
    bool b_transposed;  // `b` holds [columns][depth]
    bool accumulate;    // adds to what `c` holds, in place of the bias
    // Skips A's zeros, which pays if a third of it is zero and there are GS_LEAST_SPARSE_COLUMNS.
    // A's depth must have a stride of 1. It cannot be used with offset tables or `packed`.
    bool a_sparse;
} gs_product;

void gs_multiply(gs_simd simd, const gs_product *product);

int64_t gs_packed_size(int64_t depth, int64_t columns); // in floats
// Lays out a B that many small products share, as the kernels read it.
void gs_pack(gs_simd simd, const gs_product *product, float *packed);

// From `from[rows][columns]` to `to[columns][rows]`.
void gs_transpose(gs_simd simd, const float *from, int64_t from_stride, int64_t rows,
                  int64_t columns, float *to, int64_t to_stride);
