#include "src/nn/product/block.h"

#ifdef GS_X86
#include <immintrin.h>

#define TARGET GS_AVX2
enum { FLOATS = 8, MOST_VECTORS = 2 };
typedef __m256 vector;
typedef int mask; // how many of the floats count; masked moves are slow on some CPUs
typedef __m256i peaks;

#define broadcast _mm256_set1_ps
#define load _mm256_loadu_ps
#define multiply_add _mm256_fmadd_ps
#define first_few(count) ((mask)(count))

TARGET GS_INLINE __m256i mask_bits(mask some) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(some), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

TARGET GS_INLINE vector load_some(const float *from, mask some) {
    return some == FLOATS ? load(from) : _mm256_maskload_ps(from, mask_bits(some));
}

TARGET GS_INLINE void store_some(float *to, vector values, mask some) {
    if (some == FLOATS)
        _mm256_storeu_ps(to, values);
    else
        _mm256_maskstore_ps(to, mask_bits(some), values);
}

TARGET GS_INLINE peaks add_rounded(int32_t *sums, vector terms, mask some, peaks peak) {
    const __m256i before = _mm256_castps_si256(load_some((const float *)sums, some));
    const __m256i after = _mm256_add_epi32(before, _mm256_cvtps_epi32(terms));
    store_some((float *)sums, _mm256_castsi256_ps(after), some);
    const __m256i without_sign = _mm256_srli_epi32(mask_bits(some), 1);
    return _mm256_max_epu32(peak, _mm256_castps_si256(terms) & without_sign);
}

TARGET GS_INLINE uint32_t largest(peaks peak) {
    peak = _mm256_max_epu32(peak, _mm256_permute2x128_si256(peak, peak, 1));
    peak = _mm256_max_epu32(peak, _mm256_srli_si256(peak, 8));
    return (uint32_t)_mm256_cvtsi256_si32(_mm256_max_epu32(peak, _mm256_srli_si256(peak, 4)));
}

TARGET GS_INLINE unsigned nonzero_bits(vector values) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(values, broadcast(0), _CMP_NEQ_UQ));
}

#include "src/nn/product/sparse_rows.h"
#include "src/nn/product/tiles.h"

TARGET uint32_t gs_block_avx2(const gs_product_block *block) {
    return all_tiles(block);
}

TARGET uint32_t gs_sparse_block_avx2(const gs_product_block *block) {
    return all_sparse_rows(block);
}
#endif
