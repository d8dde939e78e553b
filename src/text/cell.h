// One cell of a table, and the plain things that it can hold.
#pragma once

#include "src/base/meter.h"
#include "src/base/pool.h"

#include <string.h>

// Not ended by a zero.
typedef struct {
    const char *text;
    int64_t size;
} gs_cell;

typedef enum { GS_PARSED, GS_MALFORMED, GS_AMBIGUOUS, GS_OUT_OF_RANGE } gs_parse_result;

static inline gs_cell gs_cell_of(const char *text) {
    return (gs_cell){text, (int64_t)strlen(text)};
}

static inline bool gs_is_digit(char c) {
    return c >= '0' && c <= '9';
}

// The bytes of the white space character at `at`, or 0.
int gs_space_size(const char *at, const char *end);
gs_cell gs_cell_trim(gs_cell cell);
void gs_trim_cells(gs_cell *cells, int64_t count);
char *gs_cell_copy(gs_pool *pool, gs_cell cell);
// The start of the cell on one line, for a message.
const char *gs_cell_excerpt(gs_pool *pool, gs_cell cell);

// The text as one word of a shell's command line, in quotes if it needs them.
const char *gs_shell_word(gs_pool *pool, const char *text);

// The cell's position in "one|two|three", whatever its letter case, or -1.
int gs_cell_among(gs_cell cell, const char *words);
// Whether the cell matches one of "one,tw*", whatever its letter case. A * stands for any text.
bool gs_cell_matches(gs_cell cell, const char *patterns);
// A number of up to 18 digits and nothing else; or -1.
int64_t gs_cell_whole(gs_cell cell);
// Empty, NA, NULL, NaN and the like.
bool gs_cell_is_blank(gs_cell cell);
// Without the guards that keep a spreadsheet from taking text for a number or a formula.
gs_cell gs_cell_unguarded(gs_cell cell);
// The hash of an area's or a group's name, and 0 for a blank cell. A hash that was written out,
// as # and 16 hexadecimal digits, stands for itself.
uint64_t gs_cell_key(gs_cell cell);
