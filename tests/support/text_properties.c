#include "tests/support/text_properties.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/options/value.h"
#include "src/readings/stamps.h"
#include "src/readings/timeline.h"
#include "src/schema/formats.h"
#include "src/schema/layout.h"
#include "src/schema/nem12.h"
#include "src/text/date.h"
#include "src/text/rows.h"

#include <float.h>

// As a stream hands it over: with a last line end, and with padding that must have no effect.
static gs_cell as_lines(gs_pool *pool, gs_cell text) {
    char *bytes = GS_NEW(pool, char, text.size + 1 + GS_TEXT_PADDING);
    memcpy(bytes, text.text, (size_t)text.size);
    bytes[text.size] = '\n';
    for (int i = 0; i < GS_TEXT_PADDING; i++)
        bytes[text.size + 1 + i] = "7.,;\""[i % 5];
    return (gs_cell){bytes, text.size + 1};
}

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool parses_alike_in_bulk(gs_pool *pool, gs_cell cell, gs_decimal_mark decimal, bool parsed,
                                 double value) {
    enum { CELLS = 11 };
    gs_cell cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = (gs_cell){"12345678", i % 9};
    const int64_t place = gs_below(gs_hash(cell.text, (size_t)cell.size, 0), CELLS);
    cells[place] = (gs_cell){as_lines(pool, cell).text, cell.size};
    double values[CELLS];
    for (gs_simd simd = GS_SIMD_PLAIN; simd <= gs_simd_level(); simd++)
        if (gs_parse_numbers(cells, 1, CELLS, decimal, simd, values) != (parsed ? CELLS : place) ||
            (parsed && !same_number(values[place], value)))
            return false;
    return true;
}

static const char *broken_number_property(gs_pool *pool, gs_cell cell, gs_decimal_mark decimal) {
    double value;
    const bool parsed = gs_parse_number(cell, decimal, &value) == GS_PARSED;
    if (!parses_alike_in_bulk(pool, cell, decimal, parsed, value))
        return "the quick number parser agrees with the general one";
    if (!parsed)
        return NULL;
    if (isnan(value) != gs_cell_is_blank(cell) || fabs(value) > FLT_MAX)
        return "only a blank cell is NaN, and a number fits a float";
    gs_text written = {.pool = pool, .bytes = NULL};
    gs_text_append(&written, "", 0);
    gs_text_add_float(&written, (float)value);
    double again;
    if (gs_parse_number(gs_cell_of(written.bytes), (gs_decimal_mark){'.'}, &again) != GS_PARSED ||
        !same_number((float)again, (float)value))
        return "a written float reads back the same";
    return NULL;
}

static const char *broken_date_property(gs_cell cell, unsigned order) {
    gs_moment moment, again;
    const bool parsed = gs_parse_time(cell, order, &moment) == GS_PARSED;
    if (parsed != ((gs_date_orders(cell) & order) != 0))
        return "a date parses in just the orders that it allows";
    if (!parsed)
        return NULL;
    const int64_t end = gs_date_time((gs_date){GS_LAST_YEAR + 1, 1, 1});
    if (moment.time < 0 || moment.time > end)
        return "a time lies within the years allowed";
    const gs_time_text iso = gs_format_time(moment.time, true);
    if (moment.time < end &&
        (gs_parse_time(gs_cell_of(iso.text), GS_ANY_ORDER, &again) || again.time != moment.time))
        return "a written time reads back the same";
    return NULL;
}

// Whatever two times a row states, its reading starts at the first and has a length within bounds.
static const char *broken_interval_property(gs_cell cell) {
    gs_cell from, until;
    gs_moment start, end;
    if (!gs_split_range(cell, &from, &until))
        return NULL;
    const bool end_is_clock = gs_parse_clock(until, &end);
    if (!end_is_clock && !gs_date_orders(until))
        return "a range ends in a time of day or a date";
    if (gs_parse_time(from, GS_ANY_ORDER, &start) != GS_PARSED ||
        (!end_is_clock && gs_parse_time(until, GS_ANY_ORDER, &end) != GS_PARSED))
        return NULL;
    gs_form form = {0};
    const int64_t time = gs_read_interval(&(gs_time_rules){0}, start, end, end_is_clock, &form);
    const bool sound = time == start.time && form.seconds > 0 && form.seconds <= GS_LONGEST_READING;
    return time < 0 || sound ? NULL : "an interval starts at its start, and has a length";
}

const char *broken_cell_property(gs_cell cell) {
    GS_SCRATCH(scratch);
    cell.text = gs_copy(scratch, cell.text, cell.size, 1);
    const char *broken = NULL;
    for (int i = 0; i < 4 && !broken; i++)
        broken = broken_number_property(scratch, cell, (gs_decimal_mark){".,"[i % 2], i / 2});
    for (unsigned order = GS_YMD; order <= GS_DMY && !broken; order *= 2)
        broken = broken_date_property(cell, order);
    if (gs_format_complaint(cell) && gs_cell_whole(cell) >= 0)
        return "no number is taken for another format";
    if (!gs_cell_matches(cell, "x,*") || !gs_cell_matches(cell, gs_cell_copy(scratch, cell)))
        return "a cell matches * and itself";
    broken = broken ? broken : broken_interval_property(cell);
    int8_t label;
    if (gs_parse_label(cell, &label) && (label < GS_UNKNOWN || label > GS_THIEF))
        return "a label is -1, 0 or 1";
    return broken;
}

static bool same_cells(const gs_csv_row *a, const gs_csv_row *b) {
    for (int64_t i = 0; i < gs_min(a->count, a->capacity) && a->count == b->count; i++)
        if (a->cells[i].size != b->cells[i].size ||
            memcmp(a->cells[i].text, b->cells[i].text, (size_t)a->cells[i].size) != 0)
            return false;
    return a->count == b->count;
}

// Whether the rows taken at once are those that the plain splitter gives.
static bool even_rows_are_right(gs_csv_row *quick, gs_csv_row *plain, const char *at,
                                const char *end) {
    const int64_t width = plain->count;
    const gs_even_rows rows = gs_split_even_rows(quick, at, end, width, 5);
    for (int64_t i = 0; i < rows.count; i++) {
        const char *next = gs_split_row_plainly(plain, at + rows.starts[i * rows.stride], end);
        const char *after = at + rows.starts[(i + 1) * rows.stride];
        const gs_csv_row taken = {
            .count = width, .capacity = width, .cells = quick->cells + i * rows.stride};
        if (!next || !same_cells(&taken, plain) ||
            (next != after && (next + 1 != after || !gs_ends_line(*next))))
            return false;
    }
    return true;
}

const char *broken_row_property(gs_cell text, char separator) {
    GS_SCRATCH(scratch);
    text = as_lines(scratch, text);
    gs_csv_row quick = gs_csv_row_create(scratch, separator, 100);
    gs_csv_row plain = gs_csv_row_create(scratch, separator, 100);
    quick.simd = text.size % 2 ? quick.simd : (gs_simd)gs_min(quick.simd, GS_SIMD_AVX2);
    const char *end = text.text + text.size;
    for (const char *at = text.text, *next; at && at < end; at = next) {
        next = gs_split_row_plainly(&plain, at, end);
        if (gs_split_row(&quick, at, end) != next || (next && !same_cells(&quick, &plain)))
            return "the quick row splitter agrees with the plain one";
        if (!even_rows_are_right(&quick, &plain, at, end))
            return "rows split together are the same as rows split one by one";
        bool open = false;
        for (const char *line = at; line < (next ? next : end); line = gs_next_line(line)) {
            open = gs_quote_open_after(line, gs_next_line(line), separator, open);
            if (open == (gs_next_line(line) == next))
                return "a quote is open at just those line ends that end no row";
        }
        if (gs_quote_open_after(at, next ? next : end, separator, false) != open)
            return "following quotes line by line or all at once gives one answer";
    }
    return NULL;
}

static const char *broken_layout_property(gs_cell lines, const gs_input_options *options) {
    GS_SCRATCH(scratch);
    gs_header header;
    gs_layout layout;
    gs_error error;
    const gs_header_hints hints = gs_layout_hints(scratch, options);
    if (gs_header_read(scratch, lines, &hints, &header, &error) != GS_OK ||
        gs_layout_find(scratch, &header, options, true, &layout, &error) != GS_OK)
        return NULL;
    int *roles = GS_NEW(scratch, int, header.count);
    for (int64_t i = 0; i < GS_ROLES + layout.value_count; i++) {
        const int64_t column = i < GS_ROLES ? layout.column[i] : layout.values[i - GS_ROLES];
        if (column >= header.count || (column >= 0 && roles[column]++))
            return "a column has at most one role";
    }
    const bool by_time =
        layout.kind == GS_LONG || layout.kind == GS_DAYS || layout.kind == GS_METER_COLUMNS;
    if ((by_time && layout.column[GS_ROLE_TIME] < 0) ||
        (!layout.value_count && layout.kind != GS_NEM12 && layout.column[GS_ROLE_REGISTER] < 0))
        return "a layout has the columns that its kind needs";
    return *gs_layout_describe(scratch, &header, &layout) ? NULL : "a layout has a description";
}

const char *broken_header_property(gs_cell text) {
    static const char *const choices[][6] = {
        {NULL},
        {"layout", "meter-columns"},
        {"layout", "cer"},
        {"columns", "date,time,kwh", "stamps", "end"},
        {"header-row", "2", "id-column", "none"},
        {"time-column", "a,b", "end-column", "c", "value-column", "k*"},
        {"where", "a!=1", "ignore-columns", "b*", "cumulative", "yes"}};
    GS_SCRATCH(scratch);
    const gs_cell lines = as_lines(scratch, text);
    const char *broken = NULL;
    for (int i = 0; i < GS_COUNT(choices) && !broken; i++) {
        gs_input_options options = {
            .layout = GS_UNSET, .header_row = GS_UNSET, .stamps = GS_UNSET, .unit = GS_UNSET};
        for (const gs_option *option = gs_input_option_table; option->name; option++)
            for (int at = 0; at < GS_COUNT(choices[i]) && choices[i][at]; at += 2)
                if (!strcmp(option->name, choices[i][at]))
                    gs_option_parse(option, choices[i][at + 1], &options, &(gs_error){{0}});
        broken = broken_layout_property(lines, &options);
    }
    return broken;
}

const char *broken_nem12_property(gs_cell text) {
    GS_SCRATCH(scratch);
    text = as_lines(scratch, text);
    gs_csv_row row = gs_csv_row_create(scratch, ',', 100);
    gs_nem12_record record = {0};
    const char *end = text.text + text.size;
    for (const char *at = text.text; at < end && (at = gs_split_row(&row, at, end));) {
        if (gs_nem12_read(&row, &record))
            continue;
        const bool in_a_day = record.kind == GS_NEM12_DAY || record.kind == GS_NEM12_PART;
        if (in_a_day &&
            !(record.first >= 0 && record.first < record.end && record.end <= record.values))
            return "a record of NEM12 names intervals of its day";
        if (record.kind == GS_NEM12_DAY && row.count <= GS_NEM12_FIRST_VALUE + record.values)
            return "a day of NEM12 has a cell for each interval";
    }
    return NULL;
}
