#include "src/text/rows.h"

#include "src/base/numeric.h"

gs_csv_row gs_csv_row_create(gs_pool *pool, char separator, int64_t capacity) {
    // One spare cell takes all those past the capacity. Most are never used, so none is cleared.
    int32_t *starts = gs_alloc_unset(pool, capacity + GS_TEXT_PADDING, sizeof *starts);
    *starts = 0;
    return (gs_csv_row){.pool = pool,
                        .separator = separator,
                        .simd = gs_simd_level(),
                        .capacity = capacity,
                        .cells = gs_alloc_unset(pool, capacity + 1, sizeof(gs_cell)),
                        .starts = starts};
}

// The quote that closes a cell whose content starts at `at`, or null.
static const char *closing_quote(const char *at, const char *end, bool *escapes) {
    for (; at < end; at++) {
        if (*at != '"')
            continue;
        if (at[1] != '"')
            return at;
        *escapes = true;
        at++;
    }
    return NULL;
}

static void unescape_cells(gs_csv_row *row, const char *start, const char *end) {
    char *to = row->unescaped = gs_reserve(row->pool, row->unescaped, &row->unescaped_capacity,
                                           end - start + GS_TEXT_PADDING, 1);
    for (gs_cell *cell = row->cells; cell < row->cells + gs_min(row->count, row->capacity);
         cell++) {
        if (cell->text == start || cell->text[-1] != '"')
            continue;
        const char *copy = to;
        for (const char *c = cell->text; c < cell->text + cell->size; c += 1 + (*c == '"'))
            *to++ = *c;
        *cell = (gs_cell){copy, to - copy};
    }
}

// Returns the separator or line end after the cell. Text after a closing quote makes the whole
// cell literal.
static const char *read_cell(const char *at, const char *end, char separator, gs_cell *cell,
                             bool *escapes) {
    while (*at == ' ')
        at++;
    const char *close = NULL;
    if (*at == '"' && !(close = closing_quote(at + 1, end, escapes)))
        return NULL;
    const char *stop = close ? close + 1 : at;
    for (; *stop != separator && !gs_ends_line(*stop); stop++)
        close = *stop == ' ' ? close : NULL;
    *cell = close ? (gs_cell){at + 1, close - at - 1} : (gs_cell){at, stop - at};
    return stop;
}

const char *gs_split_row_plainly(gs_csv_row *row, const char *at, const char *end) {
    const char *start = at;
    bool escapes = false;
    row->count = 0;
    do {
        gs_cell *cell = &row->cells[gs_min(row->count++, row->capacity)];
        if (!(at = read_cell(at, end, row->separator, cell, &escapes)))
            return NULL;
    } while (!gs_ends_line(*at++));
    if (escapes)
        unescape_cells(row, start, at);
    gs_trim_cells(row->cells, gs_min(row->count, row->capacity));
    return at;
}

static bool starts_cell(const char *text, const char *quote, char separator) {
    while (quote > text && quote[-1] == ' ')
        quote--;
    return quote == text || quote[-1] == separator || gs_ends_line(quote[-1]);
}

bool gs_quote_open_after(const char *at, const char *end, char separator, bool open) {
    for (const char *quote = at; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        if (open && quote[1] == '"')
            quote++;
        else
            open = !open && starts_cell(at, quote, separator);
    }
    return open;
}

const char *gs_next_line(const char *at) {
    while (!gs_ends_line(*at))
        at++;
    return at + 1;
}

const char *gs_split_next_row(gs_csv_row *row, const char *at, const char *end,
                              const char **start) {
    while (at < end && gs_ends_line(*at))
        at++;
    *start = at;
    return at < end ? gs_split_row(row, at, end) : NULL;
}
