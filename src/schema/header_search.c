// Each of the first rows is cut at each separator, and scored for how many names it holds. The best
// is the header.
#include "src/schema/header_search.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/schema/nem12.h"
#include "src/schema/sample.h"
#include "src/text/date.h"

#include <inttypes.h>

enum { MOST_TITLE_ROWS = 40 };

// Other units count only beside one of energy or power, since a meter may well be called A.
static bool holds_only_units(const gs_csv_row *row) {
    GS_SCRATCH(scratch);
    bool any_own = false, any_other = false;
    for (int64_t i = 0; i < gs_min(row->count, row->capacity); i++) {
        const gs_cell cell = row->cells[i];
        if (gs_unit_in_cell(cell) || gs_name_among(cell, "度") >= 0)
            any_own = true;
        else if (gs_name_among(cell, "v|a|hz|va|var|°c|eur|€") >= 0 ||
                 gs_cell_among(cell, "%|$") >= 0 ||
                 (cell.size <= 7 && gs_names_other_unit(gs_cell_copy(scratch, cell))))
            any_other = true;
        else if (gs_cell_among(cell, "|-") < 0)
            return false;
    }
    return any_own || !any_other;
}

// A point for each name, and more for an expected one. A cell that holds another separator gets
// none, since the row was then split at the wrong one.
static int64_t header_score(const gs_csv_row *row, const char *expected) {
    int64_t score = 0;
    for (int64_t i = 0; i < gs_min(row->count, row->capacity); i++) {
        const gs_cell cell = row->cells[i];
        if (!gs_is_number(cell) && !memchr(cell.text, ';', (size_t)cell.size) &&
            !memchr(cell.text, '\t', (size_t)cell.size))
            score += !gs_is_digit(*cell.text) && gs_name_among(cell, expected) >= 0 ? 4 : 1;
    }
    return score;
}

// A row that might be the header.
typedef struct {
    const char *start;
    int64_t score, width;
    uint64_t dates; // a bit for each of the first columns that holds a date
    bool numbers;
} candidate;

static candidate weigh_row(const gs_csv_row *row, const char *start, const char *expected) {
    candidate found = {start, holds_only_units(row) ? 0 : header_score(row, expected), row->count};
    for (int64_t i = 0; i < gs_min(gs_min(row->count, row->capacity), 64); i++) {
        const gs_cell cell = row->cells[i];
        const bool number = !gs_cell_is_blank(cell) && gs_is_number(cell);
        found.numbers |= number;
        found.dates |= (uint64_t)(!number && gs_date_orders(cell)) << i;
    }
    return found;
}

// Rows with dates in the same column are data, however many words they hold. A row of words right
// above rows of its own width is the header, even if a table of metadata has more names.
static candidate best_row(gs_csv_row *row, gs_cell sample, const char *expected) {
    enum { EVEN_ROWS = 3, ROWS = MOST_TITLE_ROWS + 1 + EVEN_ROWS, BONUS = GS_MOST_COLUMNS * 4 };
    candidate rows[ROWS + 1] = {{0}}, best = {0};
    const char *at = sample.text, *end = at + sample.size, *start;
    int count = 0;
    while (count < ROWS && (at = gs_split_next_row(row, at, end, &start)))
        rows[count++] = weigh_row(row, start, expected);
    for (int i = 0; i < gs_min(count, MOST_TITLE_ROWS + 1); i++) {
        candidate one = rows[i];
        if (one.dates &&
            (one.dates == rows[i + 1].dates || (i && one.dates == rows[i - 1].dates)) &&
            one.numbers)
            continue;
        bool heads_data = one.score && one.width > 1 && !one.numbers && i + EVEN_ROWS < count &&
                          best.score && best.width > one.width && rows[i + 1].dates;
        for (int below = i + 1; heads_data && below < count; below++)
            heads_data = rows[below].width == one.width;
        one.score += heads_data && !one.dates ? BONUS : 0;
        best = one.score > best.score ? one : best;
    }
    return best;
}

// The line with a number, from 1; null if the sample ends before it.
static const char *find_line(gs_cell sample, int64_t number) {
    const char *at = sample.text, *end = at + sample.size;
    for (; number > 1 && at < end; number--) {
        at = gs_next_line(at);
        at += at < end && at[-1] == '\r' && *at == '\n';
    }
    return at < end ? at : NULL;
}

// Without a header, the first row that has a cell for each name and holds a number.
static candidate first_row_of(gs_csv_row *row, gs_cell sample, int64_t width) {
    const char *at = sample.text, *end = at + sample.size, *start;
    for (int i = 0; i <= MOST_TITLE_ROWS && (at = gs_split_next_row(row, at, end, &start)); i++) {
        while (row->count > width && row->count <= row->capacity &&
               !row->cells[row->count - 1].size)
            row->count--;
        const candidate one = weigh_row(row, start, "");
        if (row->count == width && (one.numbers || one.dates))
            return (candidate){start, MOST_TITLE_ROWS + 1 - i};
    }
    return (candidate){0};
}

static int64_t count_names(const char *names) {
    int64_t count = 1;
    for (; *names; names++)
        count += *names == ',';
    return count;
}

// Leaves the separator in `row`. Null if no row will do. Without a header, it is the first row.
static const char *find_header(gs_csv_row *row, gs_cell sample, const gs_header_hints *hints) {
    const char *line = hints->row > 0 ? find_line(sample, hints->row) : NULL;
    candidate best = {0};
    char best_separator = ',';
    // A comma in a row of data may be a decimal mark, so there it comes last.
    for (const char *separator = hints->spaces_separate ? " \t;,"
                                 : hints->names         ? "\t;|,"
                                                        : ",;\t|";
         *separator; separator++) {
        if (*separator != ',' && !memchr(sample.text, *separator, (size_t)sample.size))
            continue;
        row->separator = *separator;
        candidate one = {0};
        if (hints->row <= 0)
            one = hints->names ? first_row_of(row, sample, count_names(hints->names))
                               : best_row(row, sample, hints->expected);
        else if (line && gs_split_row(row, line, sample.text + sample.size))
            one = (candidate){line, row->count};
        if (one.score > best.score) {
            best = one;
            best_separator = *separator;
        }
    }
    row->separator = best_separator;
    return best.start;
}

static bool holds_data(const gs_csv_row *row, const char *expected) {
    bool numbers = false;
    for (int64_t i = 0; i < gs_min(row->count, row->capacity); i++) {
        const gs_cell cell = row->cells[i];
        if (!gs_is_digit(*cell.text) && gs_name_among(cell, expected) >= 0)
            return false;
        numbers |= !gs_cell_is_blank(cell) && gs_is_number(cell) && !gs_date_orders(cell);
    }
    return numbers;
}

static gs_status take_units(gs_pool *pool, gs_header *header, const gs_csv_row *row,
                            gs_error *error) {
    for (int64_t i = 0; i < gs_min(row->count, header->count); i++) {
        gs_column *column = &header->columns[i];
        const gs_unit unit = gs_unit_in_cell(row->cells[i]);
        if (unit && column->unit && unit != column->unit)
            return GS_FAIL(error,
                           "column %" PRId64 " is in %s by its name, and in %s by the row "
                           "beneath; correct one",
                           i + 1, gs_units[column->unit].name, gs_units[unit].name);
        if (row->cells[i].size && !column->unit)
            column->unit_text = gs_cell_copy(pool, row->cells[i]);
        column->unit = unit ? unit : column->unit;
    }
    return GS_OK;
}

static void name_columns(gs_pool *pool, gs_header *header, const gs_cell *names, int64_t count) {
    for (header->count = count; header->count > 1 && !names[header->count - 1].size;)
        header->count--;
    header->columns = GS_NEW(pool, gs_column, header->count);
    for (int64_t i = 0; i < header->count; i++) {
        const char *name = gs_cell_copy(pool, names[i]);
        header->columns[i] = (gs_column){
            .name = name, .unit = gs_unit_in_name(name), .unit_text = name, .example = ""};
    }
}

static void name_columns_by_list(gs_pool *pool, gs_header *header, const char *list) {
    GS_SCRATCH(scratch);
    const int64_t count = count_names(list);
    gs_cell *names = GS_NEW(scratch, gs_cell, count);
    for (int64_t i = 0, size; i < count; i++, list += size + 1)
        names[i] = gs_cell_trim((gs_cell){list, size = (int64_t)strcspn(list, ",")});
    name_columns(pool, header, names, count);
}

// Such as "1392 19503 0.14".
static bool starts_as_cer(gs_cell text) {
    const char *at = text.text;
    return text.size > 11 && gs_cell_whole((gs_cell){at, 4}) >= 0 && strchr(" \t,", at[4]) &&
           gs_cell_whole((gs_cell){at + 5, 5}) >= 0 && at[10] == at[4] && gs_is_digit(at[11]) &&
           memchr(at, '.', (size_t)(gs_next_line(at) - at));
}

static gs_status refuse_headless(gs_cell text, const gs_header_hints *hints, gs_error *error) {
    if (hints->row > 0)
        return GS_FAIL(error, "--header-row %" PRId64 " lies beyond its end", hints->row);
    if (hints->names)
        return GS_FAIL(error, "none of its first rows has a cell for each of %s", hints->names);
    if (starts_as_cer(text))
        return GS_FAIL(error, "it has no header; if it is a file of the Irish CER trial, give "
                              "--layout cer, and else name its columns with --columns");
    return GS_FAIL(error, "it has no header; name its columns, as in --columns meter,time,kwh, or "
                          "give the header's line with --header-row");
}

// Takes the names from the row at `start`, and returns where the data begins.
static gs_status read_names(gs_pool *pool, gs_csv_row *row, const char **start, const char *end,
                            const gs_header_hints *hints, gs_header *header, gs_error *error) {
    if (hints->names && hints->row <= 0) {
        name_columns_by_list(pool, header, hints->names);
        return GS_OK;
    }
    *start = gs_split_row(row, *start, end);
    if (row->count > GS_MOST_COLUMNS)
        return GS_FAIL(error, "the header has %" PRId64 " columns, and the limit is %d", row->count,
                       GS_MOST_COLUMNS);
    if (hints->names)
        name_columns_by_list(pool, header, hints->names);
    else
        name_columns(pool, header, row->cells, gs_min(row->count, row->capacity));
    const char *units, *after_units = gs_split_next_row(row, *start, end, &units);
    if (!after_units || !holds_only_units(row))
        return GS_OK;
    *start = after_units;
    return take_units(pool, header, row, error);
}

gs_status gs_header_read(gs_pool *pool, gs_cell sample, const gs_header_hints *hints,
                         gs_header *header, gs_error *error) {
    GS_SCRATCH(scratch);
    const int mark_size = sample.size > 3 && !memcmp(sample.text, "\ufeff", 3) ? 3 : 0;
    const gs_cell text = {sample.text + mark_size, sample.size - mark_size};
    const char *end = text.text + text.size;
    *header = (gs_header){.separator = ',', .decimal = {'.', true}};
    if (!gs_cell_trim(sample).size)
        return GS_FAIL(error, "it is empty");
    const char nem12_separator = hints->names ? 0 : gs_nem12_separator(text);
    if ((header->is_nem12 = hints->is_nem12 || nem12_separator)) {
        header->separator = nem12_separator ? nem12_separator : ',';
        name_columns_by_list(pool, header, GS_NEM12_COLUMNS);
        return GS_OK;
    }
    gs_csv_row row = gs_csv_row_create(scratch, ',', gs_min(sample.size, GS_MOST_COLUMNS));
    const char *start = find_header(&row, text, hints);
    if (!start && hints->names_may_be_numbers)
        start = find_header(&row, text, &(gs_header_hints){.row = 1});
    const bool is_guess = !hints->names && hints->row <= 0 && !hints->names_may_be_numbers;
    header->separator = row.separator;
    header->offset = start ? start - sample.text : 0;
    if (!start || (is_guess && starts_as_cer(text)) ||
        (is_guess && gs_split_row(&row, start, end) && holds_data(&row, hints->expected)))
        return refuse_headless(text, hints, error);
    header->title = gs_read_title(pool, &row, text.text, start);
    GS_TRY(read_names(pool, &row, &start, end, hints, header, error));
    header->data_offset = start - sample.text;
    header->text_hash = gs_hash(sample.text, (size_t)header->data_offset, 0);
    gs_tally_sample(pool, header, &row, start, end);
    return GS_OK;
}

bool gs_header_read_like(const gs_header *known, gs_cell sample, gs_header *header) {
    if (sample.size <= known->data_offset ||
        gs_hash(sample.text, (size_t)known->data_offset, 0) != known->text_hash)
        return false;
    GS_SCRATCH(scratch);
    const char *at = sample.text + known->data_offset, *end = sample.text + sample.size, *start;
    gs_csv_row row = gs_csv_row_create(scratch, known->separator, known->count + GS_TEXT_PADDING);
    if (!gs_split_next_row(&row, at, end, &start) || holds_only_units(&row))
        return false;
    *header = *known;
    header->decimal = gs_find_decimal_mark(&row, known->count, at, end);
    return true;
}
