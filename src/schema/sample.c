#include "src/schema/sample.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/text/date.h"

#include <stdlib.h>

enum { MOST_SAMPLE_CELLS = 20000, LEAST_RANGE_ENDS = 8 };

static int64_t sample_rows(int64_t columns) {
    return gs_clamp(MOST_SAMPLE_CELLS / (columns + 1), 10, GS_SAMPLE_ROWS);
}

// How often each decimal mark was seen: [0] is the point and [1] the comma.
typedef struct {
    int32_t certain[2], doubtful[2];
    bool alone[2]; // some column holds nothing but numbers like 1,234
    bool mixed;    // some column holds both 1,234 and 987, as if the mark parted thousands
} mark_votes;

typedef struct {
    int32_t numbers, doubtful[2], bare;
} column_marks;

static void count_mark(gs_cell cell, column_marks *column, mark_votes *votes) {
    if (gs_cell_is_blank(cell) || !gs_is_number(cell))
        return;
    const gs_decimal_mark seen = gs_mark_in_number(cell);
    if (seen.mark)
        (seen.certain ? votes->certain : column->doubtful)[seen.mark == ',']++;
    column->bare += !seen.mark;
    column->numbers++;
}

static void add_doubtful_votes(const column_marks *column, mark_votes *votes) {
    for (int comma = 0; comma < 2; comma++) {
        votes->doubtful[comma] += column->doubtful[comma];
        votes->alone[comma] |= column->numbers > 3 && column->doubtful[comma] == column->numbers;
        votes->mixed |= column->doubtful[comma] && column->bare;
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

gs_decimal_mark gs_find_decimal_mark(gs_csv_row *row, int64_t columns, const char *at,
                                     const char *end) {
    GS_SCRATCH(scratch);
    column_marks *marks = GS_NEW(scratch, column_marks, columns);
    mark_votes votes = {0};
    const char *start;
    for (int64_t i = 0; i < sample_rows(columns) && (at = gs_split_next_row(row, at, end, &start));
         i++)
        for (int64_t c = 0; c < gs_min(row->count, columns); c++)
            count_mark(row->cells[c], &marks[c], &votes);
    for (int64_t c = 0; c < columns; c++)
        add_doubtful_votes(&marks[c], &votes);
    return elect_mark(&votes, row->separator);
}

typedef struct {
    uint64_t hashes[8];  // a set of the cells, each of which sets one bit
    uint64_t range_ends; // the same, of the second halves of ranges
    int64_t clock;       // in the row before; one more than its seconds, or 0
    int32_t clock_leaps; // of over an hour, from one row to the next
} column_notes;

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
    const unsigned orders = gs_date_orders(cell);
    gs_moment moment;
    column->dates += orders != 0;
    column->with_clocks |=
        orders && gs_parse_time(cell, orders & -orders, &moment) == GS_PARSED && moment.has_clock;
    column->dates_need_order |= gs_date_needs_order(cell);
    column->colons |= memchr(cell.text, ':', (size_t)cell.size) != NULL;
    column->clocks += gs_is_clock(cell);
    column->time_like += is_time_like(cell);
}

static void tally_cell(gs_cell cell, gs_column *column, column_notes *notes) {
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
    if (!gs_is_number(cell)) {
        column->units += gs_unit_in_text(cell) != GS_NO_UNIT;
        return;
    }
    column->numbers++;
    column->wholes += gs_cell_whole(gs_cell_unguarded(cell)) >= 0;
}

// Tells whether two rows are of the same day.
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

void gs_tally_sample(gs_pool *pool, gs_header *header, gs_csv_row *row, const char *at,
                     const char *end) {
    column_notes *notes = GS_NEW(row->pool, column_notes, header->count);
    header->decimal = gs_find_decimal_mark(row, header->count, at, end);
    const char *start;
    const int64_t rows = sample_rows(header->count);
    uint64_t dates = 0;
    for (int64_t i = 0; i < rows && (at = gs_split_next_row(row, at, end, &start)); i++) {
        for (int64_t c = 0; c < gs_min(row->count, header->count); c++) {
            gs_column *column = &header->columns[c];
            tally_cell(row->cells[c], column, &notes[c]);
            if (column->filled > column->numbers && !*column->example)
                column->example = gs_cell_excerpt(pool, row->cells[c]);
        }
        const uint64_t dates_before = dates;
        dates = hash_dates(header, row);
        tally_midnights(header, row, notes, dates == dates_before);
    }
    for (int64_t c = 0; c < header->count; c++) {
        if (__builtin_popcountll(notes[c].range_ends) < LEAST_RANGE_ENDS)
            header->columns[c].ranges = 0;
        // Neighbours show nothing unless the rows are in order of time.
        header->columns[c].midnight_ends_day &=
            5 * notes[c].clock_leaps < header->columns[c].clocks;
    }
}
