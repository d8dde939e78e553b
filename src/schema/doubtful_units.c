#include "src/schema/doubtful_units.h"

#include "src/schema/names.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_letter(char c) {
    return isalpha((unsigned char)c);
}

bool gs_writes_milli_or_mega(const char *text) {
    for (const char *at = text; (at = strstr(at, "mW")); at++)
        if ((at == text || !is_letter(at[-1])) &&
            !is_letter(at[2 + (at[2] == 'h' || at[2] == 'H')]))
            return true;
    return false;
}

// The letters and signs next to a number, without any spaces between.
typedef struct {
    gs_cell before, digits, after;
} number_in_text;

static bool is_word_or_sign(char c) {
    return is_letter(c) || c & 0x80 || c == '*' || c == '/' || c == '\'' || c == '^' || c == ':';
}

static number_in_text number_at(const char *text, const char *digits) {
    const char *end = digits + strspn(digits, "0123456789.,"), *from = digits;
    while (from > text && strchr(" _", from[-1]))
        from--;
    number_in_text found = {{from, 0}, {digits, end - digits}, {end + strspn(end, " _"), 0}};
    while (found.before.text > text && is_word_or_sign(found.before.text[-1]))
        found.before = (gs_cell){found.before.text - 1, found.before.size + 1};
    while (is_word_or_sign(found.after.text[found.after.size]))
        found.after.size++;
    return found;
}

// 10, 1000, 1,000 or 0.01, but not 1.
static bool is_power_of_ten(gs_cell digits) {
    int ones = 0;
    for (int64_t i = 0; i < digits.size; i++) {
        if (!strchr("01.,", digits.text[i]))
            return false;
        ones += digits.text[i] == '1';
    }
    const bool is_fraction = digits.size > 2 && *digits.text == '0' && !gs_is_digit(digits.text[1]);
    return ones == 1 && (is_fraction ||
                         (gs_cell_matches(digits, "1*0") && gs_cell_among(digits, "1.0|1,0") < 0));
}

static bool is_times_sign(gs_cell word) {
    return gs_cell_among(word, "x|×|*") >= 0;
}

static bool is_factor(number_in_text number) {
    const gs_cell before = number.before, after = number.after;
    if (gs_cell_among(before, "'") >= 0)
        return *number.digits.text == '0';
    if (gs_cell_among(after, "e") >= 0 || *after.text == '^')
        return gs_cell_among(number.digits, "1|10") >= 0;
    const bool after_sign = is_times_sign(before) || gs_cell_matches(before, "*whx,*wh×,*wx") ||
                            (before.size && before.text[before.size - 1] == '*');
    if (after_sign || is_times_sign(after) || gs_cell_matches(after, "x*wh,×*wh"))
        return gs_cell_among(number.digits, "1|1.0") < 0 && *after.text != ':';
    // In "H10 kWh", "Meter 100 kWh" and "kWh/10min", the number is not the unit's.
    const bool divides = gs_cell_matches(before, "*wh/,*w/,/") && !after.size;
    const bool counts = (!before.size || gs_cell_among(before, "in|per") >= 0 ||
                         gs_cell_among(before, GS_VALUE_NAMES) >= 0) &&
                        gs_unit_in_cell(after) && after.text[-1] != '_';
    const bool in_brackets =
        !before.size && !after.size && strchr(")]", *after.text) && *after.text;
    return (divides || counts || in_brackets || gs_cell_among(after, "s") >= 0) &&
           is_power_of_ten(number.digits);
}

bool gs_writes_scale(const char *text) {
    if (gs_name_has_word(text, "thousand|thousands|million|millions|hundreds|tsd|mio|万"))
        return true;
    for (const char *at = text; *(at += strcspn(at, "0123456789"));) {
        const number_in_text number = number_at(text, at);
        // The parts of a date, a time or a connection such as 3x25 belong together.
        const char *after = at + number.digits.size;
        const bool is_part = (at > text && strchr("-:", at[-1])) ||
                             (at - text > 1 && at[-1] == 'x' && gs_is_digit(at[-2])) ||
                             (*after == 'x' && gs_is_digit(after[1]));
        if (!is_part && is_factor(number))
            return true;
        at += number.digits.size;
    }
    return false;
}

bool gs_names_a_factor(const char *name) {
    return gs_name_has_word(name, "multiplier|multiplikator|multiplicador|wandlerfaktor|倍率") ||
           (gs_name_has_word(name, "mult|factor|faktor|coefficient|ratio|constant|konstante|"
                                   "constante|scale|scaling|scaler|ct") &&
            !gs_name_has_word(name, "power|load|loss|emission|emissions|carbon|potencia"));
}
