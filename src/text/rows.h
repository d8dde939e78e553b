// Splits CSV text into rows and cells.
//
// A line ends at CR or LF, so CRLF ends one line and then an empty one. A quote is special only at
// the start of a cell, after any spaces. Every text here starts at the start of a line, ends with
// a line's end, and is followed by GS_TEXT_PADDING readable bytes.
#pragma once

#include "src/base/simd.h"
#include "src/text/cell.h"

enum { GS_TEXT_PADDING = 64 };

typedef struct {
    gs_pool *pool;
    char separator;
    gs_simd simd;
    int64_t count;    // in the row; only the first `capacity` of them are kept
    int64_t capacity; // of `cells`
    gs_cell *cells;   // trimmed and unquoted; 8 bytes can be read from the start of each
    int32_t *starts;  // of the cells that vector code cut, from the first
    char *unescaped;  // holds the cells in which a doubled quote became one
    int64_t unescaped_capacity;
} gs_csv_row;

static inline bool gs_ends_line(char c) {
    return c == '\n' || c == '\r';
}

gs_csv_row gs_csv_row_create(gs_pool *pool, char separator, int64_t capacity);

// Splits the row at `at`, and returns where the next one starts; null if a quote is still open at
// `end`. The second is the plain reference, which the first also uses for intricate rows.
const char *gs_split_row(gs_csv_row *row, const char *at, const char *end);
const char *gs_split_row_plainly(gs_csv_row *row, const char *at, const char *end);

// Splits the next row that is no empty line, and sets `start` to it. Null if there is none.
const char *gs_split_next_row(gs_csv_row *row, const char *at, const char *end, const char **start);

// Consecutive rows of one width.
typedef struct {
    int64_t count, stride;
    const gs_cell *cells;  // [count][stride]
    const int32_t *starts; // row i starts `starts[i * stride]` bytes after the first, up to `count`
} gs_even_rows;

// Splits up to `most` rows at once into the memory of `row`, as far as they have `width` cells and
// one kind of line end. It may take fewer, or none. Here `end` may lie within a line.
gs_even_rows gs_split_even_rows(gs_csv_row *row, const char *at, const char *end, int64_t width,
                                int64_t most);

// Whether a quote is open at `end`, given whether one is at `at`. With it, a reader that starts in
// the middle of a file can tell the line ends within cells from those between rows.
bool gs_quote_open_after(const char *at, const char *end, char separator, bool open);
// Where the line after the one at `at` starts.
const char *gs_next_line(const char *at);
