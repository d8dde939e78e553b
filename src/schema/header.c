#include "src/schema/header.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/text/date.h"
#include "src/text/rows.h"

#include <inttypes.h>

enum { MOST_TITLE_ROWS = 40, MOST_SAMPLE_CELLS = 20000 };

// How often each decimal mark was seen: [0] is the point and [1] the comma.
typedef struct {
    int32_t certain[2], doubtful[2];
    bool alone[2]; // some column holds nothing but numbers like 1,234
    bool mixed;    // some column holds both 1,234 and 987, as if the mark parted thousands
} mark_votes;

typedef struct {
    uint64_t hashes[8]; // a set, of which each cell sets one bit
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

// Leaves the separator in `row`. Null if no row holds a name.
static const char *find_header(gs_csv_row *row, gs_cell sample, const char *expected) {
    const char *end = sample.text + sample.size, *best = NULL;
    int64_t best_score = 0;
    char best_separator = ',';
    for (const char *separator = ",;\t|"; *separator; separator++) {
        if (*separator != ',' && !memchr(sample.text, *separator, (size_t)sample.size))
            continue;
        row->separator = *separator;
        const char *at = sample.text, *start;
        for (int i = 0; i <= MOST_TITLE_ROWS && (at = next_row(row, at, end, &start)); i++) {
            const int64_t score = holds_only_units(row) ? 0 : header_score(row, expected);
            if (score > best_score) {
                best = start;
                best_score = score;
                best_separator = *separator;
            }
        }
    }
    row->separator = best_separator;
    return best;
}

static bool holds_data(const gs_csv_row *row, const char *expected) {
    bool numbers = false;
    for (int64_t i = 0; i < row->count; i++) {
        const gs_cell cell = row->cells[i];
        if (!gs_is_digit(*cell.text) && gs_name_among(cell, expected) >= 0)
            return false;
        numbers |= !gs_cell_is_blank(cell) && is_number(cell) && !gs_date_orders(cell);
    }
    return numbers;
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
    column->dates += gs_date_orders(cell) != 0;
    column->dates_need_order |= gs_date_needs_order(cell);
    column->colons |= memchr(cell.text, ':', (size_t)cell.size) != NULL;
    column->clocks += gs_is_clock(cell);
    column->labels += gs_parse_label(cell, &label);
    if (!is_number(cell))
        return;
    column->numbers++;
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

static void tally_sample(gs_header *header, gs_csv_row *row, const char *at, const char *end) {
    column_notes *notes = GS_NEW(row->pool, column_notes, header->count);
    mark_votes votes = {0};
    const char *start;
    const int64_t rows = gs_clamp(MOST_SAMPLE_CELLS / (header->count + 1), 10, GS_SAMPLE_ROWS);
    for (int64_t i = 0; i < rows && (at = next_row(row, at, end, &start)); i++)
        for (int64_t c = 0; c < gs_min(row->count, header->count); c++)
            tally_cell(row->cells[c], &header->columns[c], &notes[c], &votes);
    for (int64_t c = 0; c < header->count; c++)
        add_doubtful_votes(&header->columns[c], &notes[c], &votes);
    header->decimal = elect_mark(&votes, header->separator);
}

static gs_status take_units(gs_header *header, const gs_csv_row *row, gs_error *error) {
    for (int64_t i = 0; i < gs_min(row->count, header->count); i++) {
        gs_column *column = &header->columns[i];
        const gs_unit unit = gs_unit_in_cell(row->cells[i]);
        if (unit && column->unit && unit != column->unit)
            return GS_FAIL(error,
                           "column %" PRId64 " is in %s by its name, and in %s by the row "
                           "beneath; correct one",
                           i + 1, gs_units[column->unit].name, gs_units[unit].name);
        column->unit = unit ? unit : column->unit;
    }
    return GS_OK;
}

gs_status gs_header_read(gs_pool *pool, gs_cell sample, const char *expected, gs_header *header,
                         gs_error *error) {
    GS_SCRATCH(scratch);
    const char *end = sample.text + sample.size;
    const int mark_size = sample.size > 3 && !memcmp(sample.text, "\ufeff", 3) ? 3 : 0;
    if (!gs_cell_trim(sample).size)
        return GS_FAIL(error, "it is empty");
    gs_csv_row row = gs_csv_row_create(scratch, ',', gs_min(sample.size, GS_MOST_COLUMNS));
    const char *start =
        find_header(&row, (gs_cell){sample.text + mark_size, sample.size - mark_size}, expected);
    const char *data = start ? gs_split_row(&row, start, end) : NULL;
    *header = (gs_header){.separator = row.separator, .offset = data ? start - sample.text : 0};
    if (data && row.count > GS_MOST_COLUMNS)
        return GS_FAIL(error, "the header has %" PRId64 " columns, and the limit is %d", row.count,
                       GS_MOST_COLUMNS);
    if (!data || holds_data(&row, expected))
        return GS_FAIL(error, "it has no header; add a first row that names the columns");
    for (header->count = row.count; !row.cells[header->count - 1].size;)
        header->count--;
    header->columns = GS_NEW(pool, gs_column, header->count);
    for (int64_t i = 0; i < header->count; i++) {
        const char *name = gs_cell_copy(pool, row.cells[i]);
        header->columns[i] = (gs_column){name, gs_unit_in_name(name)};
    }
    const char *after_units = next_row(&row, data, end, &start);
    if (after_units && holds_only_units(&row)) {
        GS_TRY(take_units(header, &row, error));
        data = after_units;
    }
    header->data_offset = data - sample.text;
    tally_sample(header, &row, sample.text + header->data_offset, end);
    return GS_OK;
}

int64_t gs_header_find(const gs_header *header, const char *names) {
    int64_t best = -1;
    int best_position = INT32_MAX;
    for (int64_t i = 0; i < header->count; i++) {
        const char *name = header->columns[i].name;
        const int position = gs_is_digit(*name) ? -1 : gs_name_among(gs_cell_of(name), names);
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
