#include "src/text/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400, MOST_DIGITS = 18 };

static const double powers_of_ten[MOST_DIGITS + 1] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                      1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                      1e14, 1e15, 1e16, 1e17, 1e18};

// A number's text with a plain minus sign, and with _ for any space or apostrophe.
typedef struct {
    char text[LONGEST_NUMBER + 1];
    char *digits, *exponent; // after the sign; at the e, or at the end
} spelling;

// Digits with at most one mark. Up to 15 digits this rounds correctly, and beyond that its error
// lies far below a float's precision.
static bool parse_plain(gs_cell cell, char mark, double *value) {
    const bool negative = cell.size && cell.text[0] == '-';
    const char *at = cell.text + negative, *end = cell.text + cell.size, *fraction = NULL;
    if (at == end || end - at > MOST_DIGITS + 1 || !gs_is_digit(*at))
        return false;
    uint64_t whole = 0;
    for (; at < end; at++) {
        if (gs_is_digit(*at))
            whole = whole * 10 + (uint64_t)(*at - '0');
        else if (*at == mark && !fraction)
            fraction = at + 1;
        else
            return false;
    }
    *value = (negative ? -1 : 1) * (double)whole / powers_of_ten[fraction ? end - fraction : 0];
    return true;
}

static bool respell(gs_cell cell, spelling *number) {
    const char *at = cell.text, *end = at + cell.size;
    char *to = number->text;
    if (cell.size > LONGEST_NUMBER)
        return false;
    if (cell.size > 3 && !memcmp(at, "\u2212", 3)) {
        *to++ = '-';
        at += 3;
    }
    while (at < end) {
        const int space = *at == '\'' ? 1 : gs_space_size(at, end);
        if (!space && !strchr("0123456789.,+-eE", *at))
            return false;
        *to++ = space ? '_' : *at;
        at += space ? space : 1;
    }
    *to = 0;
    number->digits = number->text + (number->text[0] == '-' || number->text[0] == '+');
    number->exponent = number->digits + strspn(number->digits, "0123456789.,_");
    return number->exponent > number->digits;
}

// Whether the digits before `end` come in threes, parted by one kind of mark.
static bool in_thousands(const char *digits, const char *end) {
    const char *first = digits + strspn(digits, "0123456789");
    if (first == digits || first - digits > 3 || *digits == '0' || (end - first) % 4)
        return false;
    for (const char *at = first; at < end; at++)
        if ((at - first) % 4 ? !gs_is_digit(*at) : *at != *first)
            return false;
    return true;
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

// False if the marks make no sense.
static bool find_mark(const spelling *number, gs_decimal_mark *found) {
    const char *digits = number->digits, *end = number->exponent, *last = end;
    while (last > digits && gs_is_digit(last[-1]))
        last--;
    *found = (gs_decimal_mark){0};
    if (last-- == digits)
        return true;
    if (*last == '_')
        return in_thousands(digits, end);
    const char *first = digits + strspn(digits, "0123456789");
    const bool repeated = first < last && *first == *last;
    *found = (gs_decimal_mark){repeated ? other_mark(*last) : *last,
                               first < last || *end || !in_thousands(digits, end)};
    return first == last || in_thousands(digits, repeated ? end : last);
}

gs_decimal_mark gs_mark_in_number(gs_cell cell) {
    spelling number;
    gs_decimal_mark found;
    return respell(cell, &number) && find_mark(&number, &found) ? found : (gs_decimal_mark){0};
}

static gs_parse_result convert(spelling *number, char mark, double *value) {
    char *to = number->digits, *stop;
    for (const char *at = number->digits; *at; at++)
        if (at >= number->exponent || gs_is_digit(*at) || *at == mark)
            *to++ = *at == mark ? '.' : *at;
    *to = 0;
    *value = strtod(number->text, &stop);
    if (stop != to || stop == number->text)
        return GS_MALFORMED;
    return fabs(*value) <= FLT_MAX ? GS_PARSED : GS_OUT_OF_RANGE;
}

gs_parse_result gs_parse_number(gs_cell cell, gs_decimal_mark decimal, double *value) {
    if (parse_plain(cell, decimal.mark, value))
        return GS_PARSED;
    *value = NAN;
    if (gs_cell_is_blank(cell))
        return GS_PARSED;
    spelling number;
    gs_decimal_mark own;
    if (!respell(cell, &number) || !find_mark(&number, &own))
        return GS_MALFORMED;
    if (own.mark && !own.certain && own.mark != decimal.mark && !decimal.certain)
        return GS_AMBIGUOUS;
    return convert(&number, own.certain ? own.mark : decimal.mark, value);
}

bool gs_is_number(gs_cell cell) {
    double value;
    return gs_parse_number(cell, (gs_decimal_mark){'.', true}, &value) != GS_MALFORMED;
}

bool gs_parse_label(gs_cell cell, int8_t *label) {
    double value;
    if (gs_parse_number(cell, (gs_decimal_mark){'.', false}, &value) == GS_PARSED)
        value = isnan(value) ? GS_UNKNOWN : value;
    else if (gs_cell_among(cell, "false|no|n|honest|normal|否|正常") >= 0)
        value = GS_HONEST;
    else if (gs_cell_among(cell, "true|yes|y|theft|thief|fraud|是|窃电") >= 0)
        value = GS_THIEF;
    else
        value = gs_cell_among(cell, "unknown|未知") >= 0 ? GS_UNKNOWN : NAN;
    const bool known = value == GS_HONEST || value == GS_THIEF;
    *label = known ? (int8_t)value : GS_UNKNOWN;
    return known || value == GS_UNKNOWN;
}

char *gs_spell_decimal(char *end, bool negative, uint64_t whole, int decimals) {
    for (int place = 0; whole || place <= decimals; place++, whole /= 10) {
        if (place && place == decimals)
            *--end = '.';
        *--end = (char)('0' + whole % 10);
    }
    if (negative)
        *--end = '-';
    return end;
}

static char *spell_by_format(char *end, double value, int digits) {
    char text[GS_LONGEST_SPELLING];
    const int size = isnan(value) ? 0 : snprintf(text, sizeof text, "%.*g", digits, value);
    return memcpy(end - size, text, (size_t)size);
}

// Most readings are below 8,192 with up to three decimals, which even a float tells apart.
static uint32_t usual_thousandths(double value) {
    return value >= 0 && value < 8192 ? (uint32_t)(value * 1e3 + 0.5) : 0;
}

// All digits are made at once in the bytes of a word, since a loop over them is often mispredicted.
static inline char *spell_thousandths(char *end, uint32_t thousandths) {
    const uint64_t fours = thousandths / 1000 | (uint64_t)(thousandths % 1000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0xf000f000f000f;
    const uint64_t digits = tens | (twos - 10 * tens) << 8, units = 1 << 24;
    const int before = __builtin_ctzll(digits | units) / 8,
              after = __builtin_clzll(digits | units) / 8;
    uint64_t text;
    memcpy(&text, "0000.000", sizeof text);
    text = (text + digits) << 8 * after;
    memcpy(end - sizeof text, &text, sizeof text);
    return end - sizeof text + before + after;
}

char *gs_spell_float(char *end, float value) {
    const float size = fabsf(value);
    const uint32_t thousandths = usual_thousandths(value);
    if ((float)(thousandths / 1e3) == value)
        return spell_thousandths(end, thousandths);
    for (int decimals = 0; decimals <= 9 && size < 1e8f; decimals++) {
        const int64_t whole = (int64_t)(size * powers_of_ten[decimals] + 0.5);
        if ((float)((double)whole / powers_of_ten[decimals]) == size)
            return gs_spell_decimal(end, value < 0, (uint64_t)whole, decimals);
    }
    return spell_by_format(end, value, FLT_DECIMAL_DIG);
}

char *gs_spell_double(char *end, double value) {
    const uint32_t thousandths = usual_thousandths(value);
    if (thousandths / 1e3 == value)
        return spell_thousandths(end, thousandths);
    const double size = fabs(value), exact_below = powers_of_ten[DBL_DIG];
    for (int decimals = 3; decimals <= DBL_DIG && size * powers_of_ten[decimals] < exact_below;
         decimals += 3) {
        uint64_t whole = (uint64_t)(int64_t)(size * powers_of_ten[decimals] + 0.5);
        if ((double)(int64_t)whole / powers_of_ten[decimals] != size)
            continue;
        for (; decimals && whole % 10 == 0; decimals--)
            whole /= 10;
        return gs_spell_decimal(end, value < 0, whole, decimals);
    }
    if (!(size >= 1e-2 && size < 1e12))
        return spell_by_format(end, value, DBL_DECIMAL_DIG);
    // Computed readings have all their digits, and a format would take ten times as long.
    int decimals = MOST_DIGITS;
    while (size * powers_of_ten[decimals] >= powers_of_ten[DBL_DECIMAL_DIG])
        decimals--;
    const uint64_t whole = (uint64_t)llrintl((long double)size * powers_of_ten[decimals]);
    return gs_spell_decimal(end, value < 0, whole, decimals);
}

void gs_text_add_float(gs_text *text, float value) {
    char room[GS_LONGEST_SPELLING], *end = room + sizeof room;
    const char *start = gs_spell_float(end, value);
    gs_text_append(text, start, end - start);
}
