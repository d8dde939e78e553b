// Decimal numbers, with a point or a comma, and with or without marks between the thousands.
#pragma once

#include "base/text_buffer.h"
#include "text/cell.h"

#include <math.h>

// A file's decimal mark. It only decides cells such as 1,234, which can be read in two ways: there
// the other mark parts the thousands if this one is certain, and is ambiguous if not.
typedef struct {
    char mark;
    bool certain;
} gs_decimal_mark;

// A blank cell gives NaN. A number that no float can hold is out of range.
gs_parse_result gs_parse_number(gs_cell cell, gs_decimal_mark decimal, double *value);

// A number or a word for theft, honest or unknown. A blank cell is unknown.
bool gs_parse_label(gs_cell cell, int8_t *label);

// The decimal mark that a number shows or implies, or 0. It is not certain for 1,234 or 1.234.
gs_decimal_mark gs_mark_in_number(gs_cell cell);

// The shortest plain decimal that reads back as the same float; nothing for NaN.
void gs_text_add_float(gs_text *text, float value);

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a cell's first byte is the lowest");

// The same as gs_parse_number for nearly all readings, without a branch on their content: an empty
// cell, or up to 8 bytes of digits and one mark. False for any other cell. It reads 8 bytes.
static inline bool gs_parse_short_number(gs_cell cell, char mark, double *value) {
    static const double divisors[] = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1, NAN};
    const uint64_t ones = 0x0101010101010101u, high_bits = ones << 7;
    if (cell.size > 8)
        return false;
    uint64_t digits;
    memcpy(&digits, cell.text, sizeof digits);
    // Pushing out what follows the cell brings in leading zeros. One shift cannot do all 64 bits.
    const int half_shift = 32 - 4 * (int)cell.size;
    digits = (digits ^ ones * '0') << half_shift << half_shift;
    const uint64_t unlike_mark = digits ^ ones * (uint8_t)(mark ^ '0');
    const uint64_t marks = (unlike_mark - ones) & ~unlike_mark & high_bits;
    const uint64_t through_mark = (marks ^ (marks - 1)) & -(uint64_t)(marks != 0);
    digits = (digits & ~through_mark) | (digits << 8 & through_mark);
    if ((((digits + ones * 0x76) | digits) & high_bits) | ((cell.size == 1) & (marks != 0)))
        return false;
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffu;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffu;
    const uint32_t whole = (uint32_t)(digits * 10000 + (digits >> 32));
    const int mark_at = __builtin_ctzll(marks | 1ull << 63) / 8;
    *value = whole / divisors[mark_at + 2 * (cell.size == 0)];
    return true;
}
