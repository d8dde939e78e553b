// Nearly every reading is empty, or at most 8 bytes of digits and one mark. Such a cell is parsed
// as one 64-bit word, without a branch, so the compiler can parse several side by side.
#include "text/number.h"

#include "base/numeric.h"
#include "base/simd.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a cell's first byte is the lowest");

enum { AT_ONCE = 128, NOT_SHORT = -1 };

// The number whose digits are the word's bytes.
GS_INLINE int32_t join_digits(uint64_t digits) {
    digits = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ffu;
    digits = (digits * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffffu;
    return (int32_t)((digits * (10000ull << 32 | 1)) >> 32);
}

GS_INLINE double parse_word(uint64_t word, uint64_t size, char mark) {
    const uint64_t ones = 0x0101010101010101u, high_bits = ones << 7;
    // Pushing out what follows the cell brings in leading zeros. One shift cannot do all 64 bits.
    const uint64_t half_shift = (32 - 4 * size) & 63;
    uint64_t digits = (word ^ ones * '0') << half_shift << half_shift;
    const uint64_t unlike_mark = digits ^ ones * (uint8_t)(mark ^ '0');
    const uint64_t marks = (unlike_mark - ones) & ~unlike_mark & high_bits;
    const uint64_t through_mark = marks ? marks ^ (marks - 1) : 0;
    digits = (digits & ~through_mark) | (digits << 8 & through_mark);
    const uint64_t not_digits = ((digits + ones * 0x76) | digits) & high_bits;
    // A 1 in the mark's place is the power of ten to divide by. An empty cell gives 0 / 0.
    const uint64_t power = marks ? (marks & -marks) >> 7 : (size ? 1ull << 56 : 0);
    const double value = (double)join_digits(digits) / join_digits(power);
    return (not_digits | (size > 8) | (size == 1 ? marks : 0)) ? NOT_SHORT : value;
}

// False if any cell was not of the short form.
GS_VECTORISED static bool parse_words(const uint64_t *words, const uint64_t *sizes, int64_t count,
                                      char mark, double *restrict values) {
    int64_t others = 0;
    for (int64_t i = 0; i < count; i++) {
        values[i] = parse_word(words[i], sizes[i], mark);
        others += values[i] == NOT_SHORT;
    }
    return !others;
}

int64_t gs_parse_numbers(const gs_cell *cells, const int64_t *columns, int64_t count,
                         gs_decimal_mark decimal, double *values) {
    for (int64_t first = 0; first < count; first += AT_ONCE) {
        const int64_t end = gs_min(count, first + AT_ONCE);
        uint64_t words[AT_ONCE], sizes[AT_ONCE];
        for (int64_t i = first; i < end; i++) {
            memcpy(&words[i - first], cells[columns[i]].text, sizeof *words);
            sizes[i - first] = (uint64_t)cells[columns[i]].size;
        }
        if (parse_words(words, sizes, end - first, decimal.mark, values + first))
            continue;
        for (int64_t i = first; i < end; i++)
            if (values[i] == NOT_SHORT &&
                gs_parse_number(cells[columns[i]], decimal, &values[i]) != GS_PARSED)
                return i;
    }
    return count;
}
