// What the start of a CSV file shows: its separator, its header, and what each column holds.
#pragma once

#include "src/schema/names.h"
#include "src/text/number.h"

enum { GS_MOST_COLUMNS = 1 << 20, GS_SAMPLE_ROWS = 100 };

// The counts are of cells in the sample. One cell can be several things.
typedef struct {
    const char *name;
    gs_unit unit; // from the name, or from a row of units beneath it
    int32_t filled, numbers, dates, clocks, labels;
    int32_t distinct; // roughly
    bool dates_need_order, colons;
} gs_column;

typedef struct {
    char separator;
    gs_decimal_mark decimal;
    int64_t offset, data_offset; // of the header, and of the line after it
    int64_t count;
    gs_column *columns;
} gs_header;

// `sample` is the start of the file, in whole lines (see src/text/rows.h). The header is the row
// that looks most like one, which passes over titles; `expected` lists names that it is likely to
// hold.
gs_status gs_header_read(gs_pool *pool, gs_cell sample, const char *expected, gs_header *header,
                         gs_error *error);

// The column whose name comes first in a list (see src/schema/names.h), or -1.
int64_t gs_header_find(const gs_header *header, const char *names);
// The column that an option names.
gs_status gs_header_choose(const gs_header *header, const char *option, const char *name,
                           int64_t *column, gs_error *error);
// The names of the first few of these columns, or of all columns if `columns` is null.
const char *gs_header_list(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count);
