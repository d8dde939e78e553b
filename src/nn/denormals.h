// Fading gradients and moments sink into the denormal range, where x86 arithmetic crawls.
#pragma once

#include "src/base/simd.h"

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
