// Each of the first rows is cut at each separator, and scored for how many names it holds. The best
// is the header. The rows after it are a sample, which shows what each column holds and which
// decimal mark the file uses.
#include "src/schema/header.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/schema/nem12.h"
#include "src/text/date.h"
#include "src/text/rows.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_TITLE_ROWS = 40, MOST_SAMPLE_CELLS = 20000, LEAST_RANGE_ENDS = 8 };

// How often each decimal mark was seen: [0] is the point and [1] the comma.
typedef struct {
    int32_t certain[2], doubtful[2];
    bool alone[2]; // some column holds nothing but numbers like 1,234
    bool mixed;    // some column holds both 1,234 and 987, as if the mark parted thousands
} mark_votes;

typedef struct {
    uint64_t hashes[8];  // a set, of which each cell sets one bit
    uint64_t range_ends; // another
    int64_t clock;       // in the row before; one more than its seconds, or 0
    int32_t clock_leaps; // of over an hour, from one row to the next
    int32_t doubtful[2], bare;
} column_notes;

static bool is_number(gs_cell cell) {
    double value;
    return gs_parse_number(cell, (gs_decimal_mark){'.', true}, &value) != GS_MALFORMED;
}

static const char *next_row(gs_csv_row *row, const char *at, const char *end, const char **start) {
    while (at < end && gs_ends_line(*at))
        at++;
    *start = at;
    return at < end ? gs_split_row(row, at, end) : NULL;
}

static bool holds_only_units(const gs_csv_row *row) {
    for (int64_t i = 0; i < gs_min(row->count, row->capacity); i++)
        if (gs_cell_among(row->cells[i], "|-") < 0 && !gs_unit_in_cell(row->cells[i]) &&
            gs_name_among(row->cells[i], "度") < 0)
            return false;
    return true;
}

// A point for each name, and more for an expected one. Another separator betrays a wrong split.
static int64_t header_score(const gs_csv_row *row, const char *expected) {
    int64_t score = 0;
    for (int64_t i = 0; i < gs_min(row->count, row->capacity); i++) {
        const gs_cell cell = row->cells[i];
        if (!is_number(cell) && !memchr(cell.text, ';', (size_t)cell.size) &&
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
        const bool number = !gs_cell_is_blank(cell) && is_number(cell);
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
    while (count < ROWS && (at = next_row(row, at, end, &start)))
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
    for (int i = 0; i <= MOST_TITLE_ROWS && (at = next_row(row, at, end, &start)); i++) {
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
        numbers |= !gs_cell_is_blank(cell) && is_number(cell) && !gs_date_orders(cell);
    }
    return numbers;
}

static bool is_time_like(gs_cell cell) {
    int64_t digits = 0, marks = 0;
    for (int64_t i = 0; i < cell.size; i++) {
        digits += gs_is_digit(cell.text[i]);
        marks += cell.text[i] == ':' || cell.text[i] == '/';
    }
    return marks && digits >= 6;
}

// A time with an offset such as -05:00 keeps that offset, while the ends of ranges differ.
static void tally_times(gs_cell cell, gs_column *column, column_notes *notes) {
    gs_cell from, until;
    if (gs_split_range(cell, &from, &until)) {
        column->ranges++;
        const bool may_be_offset = from.size + 1 + until.size == cell.size && until.text[-1] == '-';
        notes->range_ends |=
            may_be_offset ? 1ull << gs_hash(until.text, (size_t)until.size, 0) % 64 : UINT64_MAX;
        cell = from;
    }
    column->dates += gs_date_orders(cell) != 0;
    column->dates_need_order |= gs_date_needs_order(cell);
    column->colons |= memchr(cell.text, ':', (size_t)cell.size) != NULL;
    column->clocks += gs_is_clock(cell);
    column->time_like += is_time_like(cell);
}

static void tally_cell(gs_cell cell, gs_column *column, column_notes *notes, mark_votes *votes) {
    if (gs_cell_is_blank(cell))
        return;
    int8_t label;
    const uint64_t hash = gs_hash(cell.text, (size_t)cell.size, 0), bit = 1ull << hash % 64;
    uint64_t *seen_hashes = &notes->hashes[gs_below(hash, GS_COUNT(notes->hashes))];
    column->distinct += !(*seen_hashes & bit);
    *seen_hashes |= bit;
    column->filled++;
    column->labels += gs_parse_label(cell, &label);
    tally_times(cell, column, notes);
    if (!is_number(cell)) {
        column->units += gs_unit_in_text(cell) != GS_NO_UNIT;
        return;
    }
    column->numbers++;
    column->wholes += gs_cell_whole(gs_cell_unguarded(cell)) >= 0;
    const gs_decimal_mark seen = gs_mark_in_number(cell);
    if (seen.mark)
        (seen.certain ? votes->certain : notes->doubtful)[seen.mark == ',']++;
    notes->bare += !seen.mark;
}

static void add_doubtful_votes(const gs_column *column, const column_notes *notes,
                               mark_votes *votes) {
    for (int comma = 0; comma < 2; comma++) {
        votes->doubtful[comma] += notes->doubtful[comma];
        votes->alone[comma] |= column->numbers > 3 && notes->doubtful[comma] == column->numbers;
        votes->mixed |= notes->doubtful[comma] && notes->bare;
    }
}

static gs_decimal_mark elect_mark(const mark_votes *votes, char separator) {
    const bool comma = votes->certain[1] > votes->certain[0];
    if (votes->certain[0] != votes->certain[1])
        return (gs_decimal_mark){".,"[comma], !votes->certain[!comma] && !votes->alone[!comma]};
    if (!votes->mixed && !votes->doubtful[0] != !votes->doubtful[1] && separator != ',')
        return (gs_decimal_mark){".,"[!votes->doubtful[0]], false};
    return (gs_decimal_mark){".,"[separator == ';'], false};
}

// Of the row's dates.
static uint64_t hash_dates(const gs_header *header, const gs_csv_row *row) {
    uint64_t hash = 0;
    for (int64_t c = 0; c < gs_min(row->count, header->count); c++)
        if (header->columns[c].dates > header->columns[c].numbers)
            hash = gs_hash(row->cells[c].text, (size_t)row->cells[c].size, hash);
    return hash;
}

static void tally_midnights(gs_header *header, const gs_csv_row *row, column_notes *notes,
                            bool same_dates) {
    enum { HOUR = 3600, LAST_HOUR = 23 * HOUR };
    for (int64_t c = 0; c < gs_min(row->count, header->count); c++) {
        gs_moment clock;
        const int64_t now =
            header->columns[c].clocks && gs_parse_clock(row->cells[c], &clock) ? clock.time + 1 : 0;
        header->columns[c].midnight_ends_day |= same_dates && gs_min(now, notes[c].clock) == 1 &&
                                                gs_max(now, notes[c].clock) > LAST_HOUR;
        notes[c].clock_leaps += llabs(now - notes[c].clock) > HOUR;
        notes[c].clock = now;
    }
}

static void tally_sample(gs_pool *pool, gs_header *header, gs_csv_row *row, const char *at,
                         const char *end) {
    column_notes *notes = GS_NEW(row->pool, column_notes, header->count);
    mark_votes votes = {0};
    const char *start;
    const int64_t rows = gs_clamp(MOST_SAMPLE_CELLS / (header->count + 1), 10, GS_SAMPLE_ROWS);
    uint64_t dates = 0;
    for (int64_t i = 0; i < rows && (at = next_row(row, at, end, &start)); i++) {
        for (int64_t c = 0; c < gs_min(row->count, header->count); c++) {
            gs_column *column = &header->columns[c];
            tally_cell(row->cells[c], column, &notes[c], &votes);
            if (column->filled > column->numbers && !*column->example)
                column->example = gs_cell_excerpt(pool, row->cells[c]);
        }
        const uint64_t dates_before = dates;
        dates = hash_dates(header, row);
        tally_midnights(header, row, notes, dates == dates_before);
    }
    for (int64_t c = 0; c < header->count; c++) {
        add_doubtful_votes(&header->columns[c], &notes[c], &votes);
        if (__builtin_popcountll(notes[c].range_ends) < LEAST_RANGE_ENDS)
            header->columns[c].ranges = 0;
        // Neighbours show nothing unless the rows are in order of time.
        header->columns[c].midnight_ends_day &=
            5 * notes[c].clock_leaps < header->columns[c].clocks;
    }
    header->decimal = elect_mark(&votes, header->separator);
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
        if (unit && !column->unit)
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

// As in "UOM,Wh" or "Load profile in kW". After a number, as in "6 kW", a unit is that number's.
static gs_unit find_unit_in_title(gs_csv_row *row, const char *at, const char *end) {
    GS_SCRATCH(scratch);
    gs_unit found = GS_NO_UNIT;
    for (const char *start; (at = next_row(row, at, end, &start));)
        for (int64_t i = 0; i < gs_min(row->count, row->capacity) && found != GS_KWH; i++) {
            const char *text = gs_cell_excerpt(scratch, row->cells[i]);
            const bool of_number = strpbrk(text, "0123456789") ||
                                   (i && row->cells[i - 1].size && is_number(row->cells[i - 1]));
            found = !of_number && gs_unit_in_name(text) ? gs_unit_in_name(text) : found;
        }
    return found;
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
    const char *units, *after_units = next_row(row, *start, end, &units);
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
    header->unit_in_title = find_unit_in_title(&row, text.text, start);
    GS_TRY(read_names(pool, &row, &start, end, hints, header, error));
    header->data_offset = start - sample.text;
    tally_sample(pool, header, &row, start, end);
    return GS_OK;
}

int64_t gs_header_find(const gs_header *header, const char *names) {
    return gs_header_find_among(header, names, NULL);
}

bool gs_header_has(const gs_header *header, const char *name) {
    for (int64_t i = 0; i < header->count; i++)
        if (!strcmp(header->columns[i].name, name))
            return true;
    return false;
}

int64_t gs_header_find_among(const gs_header *header, const char *names, const bool *taken) {
    int64_t best = -1;
    int best_position = INT32_MAX;
    for (int64_t i = 0; i < header->count; i++) {
        const char *name = header->columns[i].name;
        const int position =
            gs_is_digit(*name) || (taken && taken[i]) ? -1 : gs_name_among(gs_cell_of(name), names);
        if (position >= 0 && position < best_position) {
            best = i;
            best_position = position;
        }
    }
    return best;
}

gs_status gs_header_choose(const gs_header *header, const char *option, const char *name,
                           int64_t *column, gs_error *error) {
    GS_SCRATCH(scratch);
    int64_t alike = 0;
    for (int64_t i = 0; i < header->count; i++) {
        const bool exact = !strcmp(header->columns[i].name, name);
        if (!exact && !gs_same_name(header->columns[i].name, name))
            continue;
        *column = i;
        if (exact)
            return GS_OK;
        alike++;
    }
    if (alike == 1)
        return GS_OK;
    return GS_FAIL(error, "--%s names '%s', which is not one of the columns: %s", option, name,
                   gs_header_list(scratch, header, NULL, header->count));
}

const char *gs_header_list(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count) {
    enum { MOST_NAMES = 10 };
    gs_text list = {.pool = pool};
    gs_text_append(&list, "", 0);
    for (int64_t i = 0; i < gs_min(count, MOST_NAMES); i++) {
        const char *name = header->columns[columns ? columns[i] : i].name;
        gs_text_add(&list, "%s'%s'", i ? ", " : "", gs_cell_excerpt(pool, gs_cell_of(name)));
    }
    if (count > MOST_NAMES)
        gs_text_add(&list, " and %" PRId64 " more", count - MOST_NAMES);
    return list.bytes;
}
