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
// Makes sure that the row at this position is at hand, unless it is the end. They must be asked
// for in order.
gs_status gs_typed_rows_reach(gs_typed_rows *rows, int64_t position, gs_error *error);
// Those that are at hand from this position on, each of which takes up one offset.
gs_even_rows gs_typed_rows_from(const gs_typed_rows *rows, int64_t position);

// Appends a line of CSV with the names of the columns.
void gs_add_typed_header(const gs_typed_table *table, gs_text *text);
// Appends the first rows as CSV, from which the columns' meanings are found.
gs_status gs_add_typed_sample(const gs_typed_table *table, gs_text *text, gs_error *error);
