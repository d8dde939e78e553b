// One portable binary picks its vector code at run time.
#pragma once

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error "fast-math would lose missing readings, which are NaN, and reorder sums"
#endif

#if defined(__x86_64__)
#define GS_X86 1
// For functions written with intrinsics. Call them only where gs_simd_level() allows.
#define GS_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt,lzcnt")))
#define GS_AVX512                                                                                  \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,fma,bmi,bmi2,popcnt,"       \
                          "lzcnt")))
#endif

// Compiles a plain loop once for each instruction set. Every version gives the same bits.
#ifdef GS_NO_AVX512
#define GS_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(GS_X86) && !defined(__clang__) && __GNUC__ >= 12
#define GS_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(GS_X86) && !defined(__clang__)
// Before version 12, GCC cannot choose by those levels.
#define GS_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define GS_VECTORISED
#endif

// For helpers of vector code, which must be compiled with their caller's instruction set.
#define GS_INLINE static inline __attribute__((always_inline))

typedef enum { GS_SIMD_PLAIN, GS_SIMD_AVX2, GS_SIMD_AVX512 } gs_simd;

// The best level of this CPU, or the lower one that GRIDSIFT_SIMD (plain, avx2) asks for.
// It reads the environment, so ask once, outside hot loops.
gs_simd gs_simd_level(void);
// "AVX2", for messages.
const char *gs_simd_name(gs_simd level);
