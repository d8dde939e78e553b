// Shows a typed column as the cells that a CSV file of it would hold. So every rule about columns,
// dates and units is written once, and a table gives the same data set in any format.
#pragma once

#include "src/arrow/interface.h"
#include "src/text/cell.h"

// Room for the text of a number or a time.
enum { GS_CELL_ROOM = 56 };

typedef struct gs_arrow_column gs_arrow_column;

// `zone` may be null, and else replaces that of times which have one. `mark` is the decimal mark.
gs_status gs_arrow_column_open(gs_pool *pool, const struct ArrowSchema *type, const char *zone,
                               char mark, gs_arrow_column **opened, gs_error *error);

// Fills `cells[i * stride]` for `count` rows from `first` on. A cell lies in the array, or in
// `room[i]`, and 8 bytes can be read from its start.
void gs_arrow_cells(const gs_arrow_column *column, const struct ArrowArray *array, int64_t first,
                    int64_t count, gs_cell *cells, int64_t stride, char (*room)[GS_CELL_ROOM]);

// Spelling is slow, so these two take the usual types as they are stored.

// Mixes each row's value into the hash `tags[i]`; see src/text/cell_tags.h. False, with nothing
// done, if the type needs its cells.
bool gs_arrow_tags(const gs_arrow_column *column, const struct ArrowArray *array, int64_t first,
                   int64_t count, uint64_t *tags);
// As gs_parse_numbers would for the cells. Returns -1 if these rows need their cells.
int64_t gs_arrow_numbers(const gs_arrow_column *column, const struct ArrowArray *array,
                         int64_t first, int64_t count, double *numbers);
