#include "src/base/simd.h"

#include <stdlib.h>
#include <string.h>

static gs_simd supported_level(void) {
#if defined(GS_X86) && !defined(GS_NO_AVX512)
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd"))
        return GS_SIMD_AVX512;
#endif
#ifdef GS_X86
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return GS_SIMD_AVX2;
#endif
    return GS_SIMD_PLAIN;
}

gs_simd gs_simd_level(void) {
    const gs_simd supported = supported_level();
    const char *limit = getenv("GRIDSIFT_SIMD");
    if (limit && !strcmp(limit, "plain"))
        return GS_SIMD_PLAIN;
    if (limit && !strcmp(limit, "avx2") && supported > GS_SIMD_AVX2)
        return GS_SIMD_AVX2;
    return supported;
}

const char *gs_simd_name(gs_simd level) {
    return level == GS_SIMD_AVX512 ? "AVX-512" : level == GS_SIMD_AVX2 ? "AVX2" : "plain code";
}
