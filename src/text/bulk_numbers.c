// Nearly every reading is empty, or at most 8 bytes of digits and one mark. Such a cell is one
// 64-bit word, and several of them are parsed side by side without a branch:
//
// 1. Shifting out what follows the cell brings in leading zeros.
// 2. The digits before the mark move up by one byte, over it.
// 3. The digits are joined in twos, fours and eights, and divided by the mark's power of ten. An
//    empty cell gives 0 / 0.
#include "src/text/number.h"

#include "src/base/numeric.h"

#ifdef GS_X86
#include <immintrin.h>

enum { TENS = 10 | 1 << 8, HUNDREDS = 100 | 1 << 16, TEN_THOUSANDS = 10000 | 1 << 16 };

// Parses one vector of cells, and returns a bit for each that has another form.
typedef unsigned (*vector_parser)(const gs_cell *cells, int64_t stride, char mark, double *values);

GS_AVX2 GS_INLINE __m256i in_all_lanes(const gs_cell *cell) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)cell->text));
}

GS_AVX2 GS_INLINE __m256i four_words(const gs_cell *cells, int64_t stride) {
    return _mm256_blend_epi32(
        _mm256_blend_epi32(in_all_lanes(cells), in_all_lanes(cells + stride), 0x0c),
        _mm256_blend_epi32(in_all_lanes(cells + 2 * stride), in_all_lanes(cells + 3 * stride),
                           0xc0),
        0xf0);
}

GS_AVX2 GS_INLINE __m256i four_sizes(const gs_cell *cells, int64_t stride) {
    const __m128i *cell = (const __m128i *)cells;
    return _mm256_unpackhi_epi64(_mm256_loadu2_m128i(cell + 2 * stride, cell),
                                 _mm256_loadu2_m128i(cell + 3 * stride, cell + stride));
}

GS_AVX2 GS_INLINE __m256i join_in_fours(__m256i digits) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(TENS)),
                             _mm256_set1_epi32(HUNDREDS));
}

GS_AVX2 static inline unsigned parse_four(const gs_cell *cells, int64_t stride, char mark,
                                          double *values) {
    const __m256i sizes = four_sizes(cells, stride);
    const __m256i written =
        _mm256_sllv_epi64(four_words(cells, stride) ^ _mm256_set1_epi8('0'), 64 - (sizes << 3));
    const __m256i marks =
        _mm256_subs_epu8(_mm256_set1_epi8(1), written ^ _mm256_set1_epi8((char)(mark ^ '0')));
    const __m256i unmarked = marks == 0;
    const __m256i moved =
        _mm256_sub_epi64(_mm256_slli_epi64(marks, 8), _mm256_set1_epi64x(1)) & ~unmarked;
    const __m256i digits = (written & ~moved) | (_mm256_slli_epi64(written, 8) & moved);
    // Read as digits, a 1 in the mark's place is its power of ten.
    const __m256i power = marks | (unmarked & (sizes > 0) & 1ll << 56);
    const __m256i fours = _mm256_packus_epi32(join_in_fours(digits), join_in_fours(power));
    const __m256i both = _mm256_permute4x64_epi64(
        _mm256_madd_epi16(fours, _mm256_set1_epi32(TEN_THOUSANDS)), _MM_SHUFFLE(3, 1, 2, 0));
    _mm256_storeu_pd(values, _mm256_cvtepi32_pd(_mm256_castsi256_si128(both)) /
                                 _mm256_cvtepi32_pd(_mm256_extracti128_si256(both, 1)));
    const __m256i wrong =
        _mm256_subs_epu8(digits, _mm256_set1_epi8(9)) | (sizes > 8) | ((sizes == 1) & marks);
    return 0xf ^ (unsigned)_mm256_movemask_pd((__m256d)(wrong == 0));
}

GS_AVX512 GS_INLINE __m512i side_by_side(__m256i low, __m256i high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

GS_AVX512 static inline unsigned parse_eight(const gs_cell *cells, int64_t stride, char mark,
                                             double *values) {
    const gs_cell *later = cells + 4 * stride;
    const __m512i sizes = side_by_side(four_sizes(cells, stride), four_sizes(later, stride));
    const __m512i words = side_by_side(four_words(cells, stride), four_words(later, stride));
    const __m512i written = _mm512_sllv_epi64(words ^ _mm512_set1_epi8('0'), 64 - (sizes << 3));
    const __m512i marks =
        _mm512_subs_epu8(_mm512_set1_epi8(1), written ^ _mm512_set1_epi8((char)(mark ^ '0')));
    const __mmask8 marked = _mm512_test_epi64_mask(marks, marks);
    const __m512i one = _mm512_set1_epi64(1);
    const __m512i moved = _mm512_maskz_sub_epi64(marked, _mm512_slli_epi64(marks, 8), one);
    const __m512i digits = (written & ~moved) | (_mm512_slli_epi64(written, 8) & moved);
    const __m512i fours = _mm512_madd_epi16(_mm512_maddubs_epi16(digits, _mm512_set1_epi16(TENS)),
                                            _mm512_set1_epi32(HUNDREDS));
    const __m512i whole = _mm512_mul_epu32(fours, _mm512_set1_epi64(10000)) + (fours >> 32);
    const __m512d power = _mm512_maskz_permutexvar_pd(
        _mm512_test_epi64_mask(sizes, sizes), _mm512_lzcnt_epi64(marks) >> 3,
        _mm512_setr_pd(1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7));
    _mm512_storeu_pd(values, _mm512_cvtepi64_pd(whole) / power);
    const __m512i wrong =
        _mm512_subs_epu8(digits, _mm512_set1_epi8(9)) | _mm512_subs_epu8(sizes, 8 * one);
    return _mm512_test_epi64_mask(wrong, wrong) | _mm512_mask_cmpeq_epi64_mask(marked, sizes, one);
}

// The last vector overlaps the one before it, so there must be cells for one.
GS_INLINE int64_t parse_with(vector_parser parse, int64_t lanes, const gs_cell *cells,
                             int64_t stride, int64_t count, gs_decimal_mark decimal,
                             double *values) {
    for (int64_t first = 0; first < count; first += lanes) {
        unsigned others = 0;
        // Without a call in it, this loop keeps its constants in registers.
        for (first -= lanes; !others && first + lanes < count;) {
            first = gs_min(first + lanes, count - lanes);
            others = parse(cells + first * stride, stride, decimal.mark, values + first);
        }
        for (; others; others &= others - 1) {
            const int64_t i = first + __builtin_ctz(others);
            if (gs_parse_number(cells[i * stride], decimal, &values[i]) != GS_PARSED)
                return i;
        }
    }
    return count;
}

GS_AVX2 static int64_t parse_avx2(const gs_cell *cells, int64_t stride, int64_t count,
                                  gs_decimal_mark decimal, double *values) {
    return parse_with(parse_four, 4, cells, stride, count, decimal, values);
}

GS_AVX512 static int64_t parse_avx512(const gs_cell *cells, int64_t stride, int64_t count,
                                      gs_decimal_mark decimal, double *values) {
    return parse_with(parse_eight, 8, cells, stride, count, decimal, values);
}
#endif

int64_t gs_parse_numbers(const gs_cell *cells, int64_t stride, int64_t count,
                         gs_decimal_mark decimal, gs_simd simd, double *values) {
#ifdef GS_X86
    if (simd == GS_SIMD_AVX512 && count >= 8)
        return parse_avx512(cells, stride, count, decimal, values);
    if (simd != GS_SIMD_PLAIN && count >= 4)
        return parse_avx2(cells, stride, count, decimal, values);
#else
    (void)simd;
#endif
    int64_t i = 0;
    while (i < count && gs_parse_number(cells[i * stride], decimal, &values[i]) == GS_PARSED)
        i++;
    return i;
}
