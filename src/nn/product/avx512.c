#include "src/nn/product/block.h"

#ifdef GS_X86
#include <immintrin.h>

#define TARGET GS_AVX512
enum { FLOATS = 16, MOST_VECTORS = 4 };
typedef __m512 vector;
typedef __mmask16 mask;
typedef __m512i peaks;

#define broadcast _mm512_set1_ps
#define load _mm512_loadu_ps
#define multiply_add _mm512_fmadd_ps
#define largest _mm512_reduce_max_epu32

TARGET GS_INLINE mask first_few(int64_t count) {
    return (mask)((1u << count) - 1);
}

TARGET GS_INLINE vector load_some(const float *from, mask some) {
    return _mm512_maskz_loadu_ps(some, from);
}

TARGET GS_INLINE void store_some(float *to, vector values, mask some) {
    _mm512_mask_storeu_ps(to, some, values);
}

TARGET GS_INLINE peaks add_rounded(int32_t *sums, vector terms, mask some, peaks peak) {
    const __m512i before = _mm512_maskz_loadu_epi32(some, sums);
    _mm512_mask_storeu_epi32(sums, some, _mm512_add_epi32(before, _mm512_cvtps_epi32(terms)));
    return _mm512_mask_max_epu32(peak, some, peak, _mm512_castps_si512(_mm512_abs_ps(terms)));
}

TARGET GS_INLINE unsigned nonzero_bits(vector values) {
    return _mm512_cmp_ps_mask(values, broadcast(0), _CMP_NEQ_UQ);
}

#include "src/nn/product/sparse_rows.h"
#include "src/nn/product/tiles.h"

TARGET uint32_t gs_block_avx512(const gs_product_block *block) {
    return all_tiles(block);
}

TARGET uint32_t gs_sparse_block_avx512(const gs_product_block *block) {
    return all_sparse_rows(block);
}
#endif
