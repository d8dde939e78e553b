// The rows of a typed table as cells, which gs_csv serves in place of those that it splits from
// text. Not collective.
#pragma once

#include "mpi/files/typed_table.h"
#include "src/base/text_buffer.h"
#include "src/text/rows.h"

typedef struct gs_typed_rows gs_typed_rows;

// Of the first `width` columns, in the rows from `begin` to before `end`. The cells of a column
// that is not `used` are empty; null stands for all. `mark` is the decimal mark to write.
gs_status gs_typed_rows_open(gs_pool *pool, const gs_typed_table *table, int64_t width,
                             const bool *used, char mark, int64_t begin, int64_t end,
                             gs_typed_rows **opened, gs_error *error);
// The cells of the row at a position before `end`. Positions must rise, and may pass over rows that
// are at hand.
gs_status gs_typed_row(gs_typed_rows *rows, int64_t position, gs_cell **cells, gs_error *error);
// How many rows, from this position on, lie in the batch that holds the latest row.
int64_t gs_typed_rows_at_hand(const gs_typed_rows *rows, int64_t position);

// One column that is in use, for up to GS_RUN_ROWS rows at hand. The cells last until the next such
// call. The other two are gs_arrow_tags and gs_arrow_numbers.
const gs_cell *gs_typed_cells(gs_typed_rows *rows, int64_t column, int64_t position, int64_t count);
bool gs_typed_tags(const gs_typed_rows *rows, int64_t column, int64_t position, int64_t count,
                   uint64_t *tags);
int64_t gs_typed_numbers(const gs_typed_rows *rows, int64_t column, int64_t position, int64_t count,
                         double *numbers);

// Appends a line of CSV with the names of the columns.
void gs_add_typed_header(const gs_typed_table *table, gs_text *text);
// Appends the first rows as CSV, from which the columns' meanings are found.
gs_status gs_add_typed_sample(const gs_typed_table *table, gs_text *text, gs_error *error);
