// What the start of a CSV file shows: its separator, its header, and what each column holds.
#pragma once

#include "src/schema/names.h"
#include "src/schema/title.h"
#include "src/text/number.h"

enum { GS_MOST_COLUMNS = 1 << 20, GS_SAMPLE_ROWS = 100 };

// The counts are of cells in the sample. One cell can be several things.
typedef struct {
    const char *name;
    gs_unit unit;          // from the name, or from a row of units beneath it
    const char *unit_text; // that name, or that row's cell
    const char *example;   // its first cell of text; empty if it has none
    int32_t filled, numbers, wholes, dates, clocks, ranges, labels, units;
    int32_t time_like; // cells of digits with colons or slashes, whether or not they can be read
    int32_t distinct;  // roughly
    bool dates_need_order, colons;
    bool with_clocks;       // some date has a time of day
    bool midnight_ends_day; // its 00:00 stands next to a time from 23:00 on, with the same date
} gs_column;

typedef struct {
    char separator;
    gs_decimal_mark decimal;
    int64_t offset, data_offset; // of the header, and of the line after it
    int64_t count;
    gs_column *columns;
    uint64_t text_hash; // of the bytes before the data
    gs_title title;
    bool is_nem12; // its rows differ in width, and the columns are those of a 200 record
} gs_header;

// The column whose name comes first in a list (see src/schema/names.h), or -1.
int64_t gs_header_find(const gs_header *header, const char *names);
// The same, but for the columns that are `taken`.
int64_t gs_header_find_among(const gs_header *header, const char *names, const bool *taken);
// Whether a column has exactly this name.
bool gs_header_has(const gs_header *header, const char *name);
// The column that an option names.
gs_status gs_header_choose(const gs_header *header, const char *option, const char *name,
                           int64_t *column, gs_error *error);
// The names of the first few of these columns, or of all columns if `columns` is null.
const char *gs_header_list(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count);
