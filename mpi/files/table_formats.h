// Tables in other formats than CSV. The ranks write a draft as CSV, as they always do, and one of
// them converts it. So every table comes in every format. Not collective.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>

// What a column holds. A table's kinds are a text of these, and columns past its end are guessed.
enum { GS_TEXT_COLUMN = 't', GS_WHOLE_COLUMN = 'w', GS_REAL_COLUMN = 'r' };

typedef struct {
    const char *name;                    // for messages
    const char *endings;                 // a pattern for the names of its files
    gs_status (*check)(gs_error *error); // fails if its library is missing
    gs_status (*convert)(const char *draft, const char *kinds, const char *path, gs_error *error);
    bool locks_its_file;
} gs_table_format;

extern const gs_table_format gs_parquet_format, gs_workbook_format;

// Null for CSV, and for any other name.
const gs_table_format *gs_table_format_of(const char *path);
