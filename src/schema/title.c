#include "src/schema/title.h"

#include "src/base/numeric.h"
#include "src/schema/doubtful_units.h"
#include "src/text/number.h"

#include <ctype.h>

// A cell with its neighbours, since a label's value may stand beside it or beneath it.
typedef struct {
    const char *text, *left, *right, *below;
} title_cell;

static bool is_figure(const char *text) {
    return gs_is_digit(*text) && gs_is_number(gs_cell_of(text));
}

// A unit that follows a number, as in "6 kW", is that number's. So is the W of an address.
static const char *without_amounts(gs_pool *pool, const title_cell *cell) {
    char *text = gs_format(pool, "%s", is_figure(cell->left) ? "" : cell->text);
    const bool has_digits = strpbrk(text, "0123456789");
    for (char *at = text; *at; at++) {
        if (has_digits && !strncmp(at, " W", 2) && !isalpha((unsigned char)at[2]) &&
            !(at - text >= 2 && !strncmp(at - 2, "in", 2)))
            at[1] = '.';
        if (!gs_is_digit(*at))
            continue;
        for (char *word = at + 1 + strspn(at + 1, " "); isalpha((unsigned char)*word); word++)
            *word = '.';
    }
    return text;
}

// Names of places hold words such as "thousand" too.
static bool states_scale(const title_cell *cell) {
    static const char ABOUT_VALUES[] =
        "values|figures|readings|amounts|unit|units|uom|in|scale|werte|einheit|单位";
    return gs_writes_scale(cell->text) &&
           (gs_unit_in_name(cell->text) || gs_name_has_word(cell->text, ABOUT_VALUES) ||
            gs_name_has_word(cell->left, ABOUT_VALUES) ||
            gs_cell_matches(gs_cell_of(cell->text), "x1*,×1*,x 1*,(x1*"));
}

// Null unless the cell names a multiplier that changes something. An exponent of 0 does not.
static const char *stated_multiplier(gs_pool *pool, const title_cell *cell) {
    const gs_cell name = {cell->text, (int64_t)strcspn(cell->text, "0123456789")};
    if (name.size > 48 || !gs_names_a_factor(gs_cell_copy(pool, name)))
        return NULL;
    // After other words, as in "Hartford, CT 06101", CT is no transformer.
    if (gs_cell_matches(gs_cell_trim(name), "* ct") ||
        (gs_cell_among(gs_cell_trim(name), "ct") >= 0 && *cell->left))
        return NULL;
    const char *value = cell->text[name.size]                           ? cell->text + name.size
                        : gs_is_digit(cell->right[*cell->right == '-']) ? cell->right
                                                                        : cell->below;
    const gs_cell digits = {value, (int64_t)strspn(value, "-0123456789.,/")};
    double number;
    const bool is_plain =
        gs_parse_number(digits, (gs_decimal_mark){'.', true}, &number) == GS_PARSED;
    const bool is_ratio = memchr(digits.text, '/', (size_t)digits.size);
    const bool is_exponent = gs_name_among(name, GS_EXPONENT_NAME) >= 0;
    if (!digits.size ||
        (is_plain ? number == 0 || (number == 1 && !is_exponent && value[digits.size] != ':')
                  : !is_ratio) ||
        gs_cell_among(gs_cell_of(value), "1/1|1:1|5/5") >= 0)
        return NULL;
    return cell->text[name.size] ? cell->text : gs_format(pool, "%s %s", cell->text, value);
}

static void read_cell(gs_pool *pool, gs_pool *scratch, const title_cell *cell, gs_title *title) {
    const char *words = without_amounts(scratch, cell),
               *multiplier = stated_multiplier(scratch, cell);
    const gs_unit unit = gs_unit_in_name(words);
    if (unit && title->unit != GS_KWH) {
        title->unit = unit;
        title->unit_text = gs_cell_excerpt(pool, gs_cell_of(cell->text));
    }
    if (gs_names_other_unit(words) && !is_figure(cell->right) && !is_figure(cell->below))
        title->other_unit = gs_cell_excerpt(pool, gs_cell_of(cell->text));
    title->names_utc |= gs_names_utc(cell->text) && !strpbrk(cell->left, "0123456789") &&
                        !strpbrk(cell->right, "0123456789") && !strpbrk(cell->below, ":");
    if (states_scale(cell))
        title->scale = gs_format(pool, "%s", cell->text);
    if (multiplier)
        title->multiplier = gs_cell_excerpt(pool, gs_cell_of(multiplier));
}

enum { MOST_CELLS = 64 };

// With an empty cell before the first, and after the last.
typedef struct {
    const char *cells[MOST_CELLS + 2];
} title_row;

// False after the last row, and the row is then empty.
static bool take_row(gs_pool *pool, gs_csv_row *row, const char **at, const char *end,
                     title_row *taken) {
    const char *start;
    *at = *at ? gs_split_next_row(row, *at, end, &start) : NULL;
    const int64_t count = *at ? gs_min(gs_min(row->count, row->capacity), MOST_CELLS) : 0;
    for (int i = 0; i < GS_COUNT(taken->cells); i++)
        taken->cells[i] = i >= 1 && i <= count ? gs_cell_copy(pool, row->cells[i - 1]) : "";
    return *at;
}

gs_title gs_read_title(gs_pool *pool, gs_csv_row *row, const char *at, const char *end) {
    GS_SCRATCH(scratch);
    gs_title title = {0};
    title_row above, below;
    for (bool more = take_row(scratch, row, &at, end, &above); more; above = below) {
        more = take_row(scratch, row, &at, end, &below);
        for (int i = 1; i <= MOST_CELLS; i++)
            if (*above.cells[i])
                read_cell(pool, scratch,
                          &(title_cell){above.cells[i], above.cells[i - 1], above.cells[i + 1],
                                        below.cells[i]},
                          &title);
    }
    return title;
}
