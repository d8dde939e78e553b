// Decimal numbers, with a point or a comma, and with or without marks between the thousands.
#pragma once

#include "src/base/simd.h"
#include "src/base/text_buffer.h"
#include "src/text/cell.h"

#include <math.h>

// A file's decimal mark. It only decides cells such as 1,234, which can be read in two ways: there
// the other mark parts the thousands if this one is certain, and is ambiguous if not.
typedef struct {
    char mark;
    bool certain;
} gs_decimal_mark;

// A blank cell gives NaN. A number that no float can hold is out of range.
gs_parse_result gs_parse_number(gs_cell cell, gs_decimal_mark decimal, double *value);

// The same for `cells[i * stride]`, in vector code. It reads 8 bytes from the start of each cell.
// Returns the first i whose cell is bad, or `count`.
int64_t gs_parse_numbers(const gs_cell *cells, int64_t stride, int64_t count,
                         gs_decimal_mark decimal, gs_simd simd, double *values);

// With either decimal mark. A blank cell is one too.
bool gs_is_number(gs_cell cell);

// A number or a word for theft, honest or unknown. A blank cell is unknown.
bool gs_parse_label(gs_cell cell, int8_t *label);

// The decimal mark that a number shows or implies, or 0. It is not certain for 1,234 or 1.234.
gs_decimal_mark gs_mark_in_number(gs_cell cell);

// The shortest plain decimal that reads back as the same float; nothing for NaN.
void gs_text_add_float(gs_text *text, float value);

// These write so that the text ends at `end`, without a zero, and return where it starts. They
// need this much room before `end`.
enum { GS_LONGEST_SPELLING = 32 };
char *gs_spell_float(char *end, float value);
// Exactly as it was written, if that took up to 12 digits, and else in up to 17.
char *gs_spell_double(char *end, double value);
// `whole`, with a point before its last `decimals` digits.
char *gs_spell_decimal(char *end, bool negative, uint64_t whole, int decimals);
