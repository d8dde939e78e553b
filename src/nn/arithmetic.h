// Small pieces of the layers' vector loops. Each gives the same bits on any instruction set.
#pragma once

#include "src/base/vector_math.h"

#include <math.h>

// A loop of at most 8 iterations, unrolled so that the arrays it indexes can stay in registers.
#define GS_UNROLLED _Pragma("GCC unroll 8") for

enum { GS_CACHE_LINE_FLOATS = 16 };

// Starts to fetch values into the second-level cache.
GS_INLINE void gs_prefetch(const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i += GS_CACHE_LINE_FLOATS)
        __builtin_prefetch(values + i, 0, 2);
    __builtin_prefetch(values + count - 1, 0, 2);
}

// A sum that is kept in this many parts vectorises without being reordered.
enum { GS_PARTIAL_SUMS = 16 };

GS_INLINE float gs_add_partial_sums(const float *partial) {
    float quarter[4];
#pragma GCC unroll 1
    for (int k = 0; k < 4; k++)
        quarter[k] = (partial[k] + partial[k + 8]) + (partial[k + 4] + partial[k + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

GS_INLINE float gs_dot(const float *a, const float *b, int64_t count) {
    float partial[GS_PARTIAL_SUMS] = {0};
    int64_t i = 0;
    for (; i + GS_PARTIAL_SUMS <= count; i += GS_PARTIAL_SUMS)
#pragma GCC unroll 1
        for (int k = 0; k < GS_PARTIAL_SUMS; k++)
            partial[k] += a[i + k] * b[i + k];
    float sum = gs_add_partial_sums(partial);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

GS_INLINE void gs_add_multiple(float *restrict totals, float factor, const float *terms,
                               int64_t count) {
    for (int64_t i = 0; i < count; i++)
        totals[i] += factor * terms[i];
}

GS_INLINE void gs_set_multiple(float *restrict to, float factor, const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = factor * from[i];
}

// The power of 2 that equals e^-x, within the range of floats.
GS_INLINE float gs_sigmoid_power(float x) {
    const float power = x * (float)-M_LOG2E, floored = power < -126 ? -126 : power;
    return floored > 126 ? 126 : floored;
}

// 1 + 2^power. It writes that power as 2^n e^r, with n whole and e^r from a Taylor series. The
// fused multiply-adds are explicit, so a loop's vector body and scalar tail round alike.
GS_INLINE float gs_sigmoid_divisor(float power) {
    const float shifted = power + 0x1.8p23f; // the nearest whole number lands in the low bits
    const float r = (power - (shifted - 0x1.8p23f)) * (float)M_LN2;
    const float tail = fmaf(r, fmaf(r, fmaf(r, 1 / 720.0f, 1 / 120.0f), 1 / 24.0f), 1 / 6.0f);
    const float series = fmaf(r, fmaf(r, fmaf(r, tail, 0.5f), 1), 1);
    return fmaf(series, gs_bits_float((gs_float_bits(shifted) + 127) << 23), 1);
}

// Like gs_sigmoid, in half the time.
GS_INLINE float gs_fused_sigmoid(float x) {
    return 1 / gs_sigmoid_divisor(gs_sigmoid_power(x));
}

GS_INLINE float gs_fused_tanh(float x) {
    return fmaf(2, gs_fused_sigmoid(2 * x), -1);
}

// Small gradients and moments decay into denormal numbers, on which x86 arithmetic is very slow.
#ifdef GS_X86
#include <pmmintrin.h>

static inline unsigned gs_denormals_flush(void) {
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return before;
}

static inline void gs_denormals_restore(const unsigned *before) {
    _mm_setcsr(*before);
}

// Treats denormals as zeros until the enclosing block is left.
#define GS_WITHOUT_DENORMALS()                                                                     \
    const unsigned denormals_ __attribute__((cleanup(gs_denormals_restore), unused)) =             \
        gs_denormals_flush()
#else
#define GS_WITHOUT_DENORMALS() ((void)0)
#endif
