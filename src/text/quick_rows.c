// Splits rows 64 bytes at a time, with a bit for each byte. Whatever is intricate, and everything
// on a CPU without AVX2, is left to gs_split_row_plainly.
#include "src/text/rows.h"

#include "src/base/numeric.h"

#ifdef GS_X86
#include <immintrin.h>

#define WITH_VBMI2                                                                                 \
    __attribute__((target("avx512vbmi2,avx512bw,avx512vl,fma,bmi,bmi2,popcnt,lzcnt")))

enum { PART = 64 };

typedef struct {
    uint64_t separators, line_ends;
    uint64_t padding; // quotes and spaces. The comparison is signed, so it finds wide spaces too
} byte_kinds;

// What cutting some text at every separator and line end gave.
typedef struct {
    int64_t cells, lines;
    bool padded; // some cell may start or end with padding
} cuts;

typedef byte_kinds (*classifier)(const char *part, char separator);
// Writes `base` plus the position of each bit. To spare unpredictable branches it writes a few
// numbers too many, and more of them where the bits are `dense`.
typedef void (*bit_lister)(uint64_t bits, bool dense, int32_t base, int32_t *list);

GS_AVX2 GS_INLINE uint64_t bits_of(__m256i flags, int half) {
    return (uint64_t)(uint32_t)_mm256_movemask_epi8(flags) << 32 * half;
}

GS_AVX2 GS_INLINE __m256i equal_to(__m256i bytes, char c) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(c));
}

GS_AVX2 static inline byte_kinds classify_avx2(const char *part, char separator) {
    byte_kinds kinds = {0};
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)part + half);
        kinds.separators |= bits_of(equal_to(bytes, separator), half);
        kinds.line_ends |= bits_of(equal_to(bytes, '\n') | equal_to(bytes, '\r'), half);
        kinds.padding |= bits_of(_mm256_cmpgt_epi8(_mm256_set1_epi8('"' + 1), bytes), half);
    }
    return kinds;
}

WITH_VBMI2 static inline byte_kinds classify_avx512(const char *part, char separator) {
    const __m512i bytes = _mm512_loadu_si512(part);
    return (byte_kinds){_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(separator)),
                        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')) |
                            _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\r')),
                        _mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8('"' + 1))};
}

GS_AVX2 static inline void list_bits_avx2(uint64_t bits, bool dense, int32_t base, int32_t *list) {
    // Volatile keeps the compiler from packing the numbers into vectors, which is slower.
    for (volatile int32_t *next = list; bits || next < list + (dense ? 20 : 10);)
        for (int i = 0; i < 10; i++, bits &= bits - 1)
            *next++ = base + (int32_t)_tzcnt_u64(bits);
}

WITH_VBMI2 static inline void list_bits_avx512(uint64_t bits, bool dense, int32_t base,
                                               int32_t *list) {
    const __m512i zero_to_63 = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i positions = _mm512_maskz_compress_epi8(bits, zero_to_63);
    for (int done = 0; done < (dense ? 32 : 16) || done < __builtin_popcountll(bits); done += 16) {
        const __m512i next = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(positions));
        _mm512_storeu_si512(list + done, _mm512_add_epi32(next, _mm512_set1_epi32(base)));
        positions = _mm512_alignr_epi32(positions, positions, 4);
    }
}

// Without what follows the first `size` bytes or the `lines`-th line end.
GS_AVX2 GS_INLINE byte_kinds cut_short(byte_kinds kinds, int64_t size, int64_t lines) {
    const uint64_t last_end = lines > PART ? 0 : _pdep_u64(1ull << (lines - 1), kinds.line_ends);
    const uint64_t kept = _bzhi_u64(_blsmsk_u64(last_end), (unsigned)gs_min(size, PART));
    return (byte_kinds){kinds.separators & kept, kinds.line_ends & kept, kinds.padding & kept};
}

// The compiler vectorises this only if both members of a cell have one type.
GS_INLINE void fill_cells(const char *at, const int32_t *starts, int64_t count, gs_cell *cells) {
    typedef int64_t __attribute__((may_alias)) member;
    member *restrict members = (member *)cells;
    for (int64_t i = 0; i < count; i++) {
        members[2 * i] = (intptr_t)at + starts[i];
        members[2 * i + 1] = (int64_t)starts[i + 1] - starts[i] - 1;
    }
}

// Fills `row->starts` and `row->cells`, up to `end`, the `lines`-th line end or the row's capacity.
GS_AVX2 GS_INLINE cuts cut_with(classifier classify, bit_lister list_bits, gs_csv_row *row,
                                const char *at, const char *end, int64_t lines) {
    const int64_t most_cells = row->capacity - PART;
    const char separator = row->separator;
    int32_t *restrict const starts = row->starts;
    int64_t count = 0, lines_left = lines;
    uint64_t padded = 0, stops = 1ull << 63, padding = 0;
    for (int32_t done = 0; done < end - at && lines_left && count <= most_cells; done += PART) {
        byte_kinds kinds = classify(at + done, separator);
        if (__builtin_expect(end - at - done < PART ||
                                 __builtin_popcountll(kinds.line_ends) >= lines_left,
                             false))
            kinds = cut_short(kinds, end - at - done, lines_left);
        const uint64_t stop_before = stops >> 63, padding_before = padding >> 63;
        stops = kinds.separators | kinds.line_ends;
        padding = kinds.padding & ~stops;
        padded |= (padding & (2 * stops + stop_before)) | (stops & (2 * padding + padding_before));
        list_bits(stops, lines == 1, done + 1, starts + count + 1);
        count += __builtin_popcountll(stops);
        lines_left -= __builtin_popcountll(kinds.line_ends);
    }
    fill_cells(at, starts, count, row->cells);
    return (cuts){count, lines - lines_left, padded};
}

GS_AVX2 static cuts cut_avx2(gs_csv_row *row, const char *at, const char *end, int64_t lines) {
    return cut_with(classify_avx2, list_bits_avx2, row, at, end, lines);
}

WITH_VBMI2 static cuts cut_avx512(gs_csv_row *row, const char *at, const char *end, int64_t lines) {
    return cut_with(classify_avx512, list_bits_avx512, row, at, end, lines);
}

static cuts cut(gs_csv_row *row, const char *at, const char *end, int64_t lines) {
    const bool compresses = row->simd == GS_SIMD_AVX512 && __builtin_cpu_supports("avx512vbmi2");
    return (compresses ? cut_avx512 : cut_avx2)(row, at, end, lines);
}

// False unless every quote in the text is one of a pair around a whole cell.
GS_AVX2 static bool unquote(gs_cell *cells, int64_t count, const char *at, const char *end) {
    int64_t quotes = 0;
    for (; at < end; at += 32) {
        const uint64_t found = bits_of(equal_to(_mm256_loadu_si256((const __m256i *)at), '"'), 0);
        quotes += __builtin_popcountll(_bzhi_u64(found, (unsigned)gs_min(end - at, 32)));
    }
    for (gs_cell *cell = cells; quotes && cell < cells + count; cell++)
        if (cell->size >= 2 && cell->text[0] == '"' && cell->text[cell->size - 1] == '"') {
            *cell = (gs_cell){cell->text + 1, cell->size - 2};
            quotes -= 2;
        }
    return !quotes;
}

// Makes the first `count` cells what the plain splitter would give. False if that is intricate.
static bool tidy(gs_csv_row *row, const char *at, cuts made, int64_t count) {
    if (made.padded && !unquote(row->cells, count, at, at + row->starts[count]))
        return false;
    if (made.padded)
        gs_trim_cells(row->cells, count);
    return true;
}

// The leading rows of `width` cells that end a line, each followed by `stride - width` empty lines.
static int64_t count_even_rows(const int32_t *starts, const char *at, cuts made, int64_t width,
                               int64_t stride, char separator) {
    int64_t rows = 0, cells = 0;
    for (; cells + stride <= made.cells; rows++, cells += stride)
        if (at[starts[cells + width] - 1] == separator ||
            (stride > width && !gs_ends_line(at[starts[cells + width]])))
            break;
    for (int64_t i = cells; i < made.cells; i++)
        made.lines -= at[starts[i + 1] - 1] != separator;
    // Short lines can add up to a row's width.
    return made.lines == rows * (1 + stride - width) ? rows : 0;
}
#endif

const char *gs_split_row(gs_csv_row *row, const char *at, const char *end) {
#ifdef GS_X86
    const cuts made = row->simd == GS_SIMD_PLAIN ? (cuts){0} : cut(row, at, end, 1);
    if (made.lines && tidy(row, at, made, row->count = made.cells))
        return at + row->starts[made.cells];
#endif
    return gs_split_row_plainly(row, at, end);
}

gs_even_rows gs_split_even_rows(gs_csv_row *row, const char *at, const char *end, int64_t width,
                                int64_t most) {
    gs_even_rows rows = {0, width, row->cells, row->starts};
#ifdef GS_X86
    if (row->simd == GS_SIMD_PLAIN || at >= end)
        return rows;
    // The LF of a CRLF ends one more line and cell, which are empty.
    const char *second_line = gs_next_line(at);
    const bool double_ends = second_line < end && gs_ends_line(*second_line);
    const cuts made = cut(row, at, end, most << double_ends);
    rows.stride += double_ends;
    rows.count = count_even_rows(row->starts, at, made, width, rows.stride, row->separator);
    rows.count = tidy(row, at, made, rows.count * rows.stride) ? rows.count : 0;
#else
    (void)at, (void)end, (void)most;
#endif
    return rows;
}
