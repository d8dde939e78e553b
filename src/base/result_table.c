#include "src/base/result_table.h"

#include <math.h>

void gs_result_row(const gs_result_table *table, int64_t row, gs_pool *pool,
                   gs_result_cell *cells) {
    for (int64_t c = 0; c < table->column_count; c++)
        cells[c] = (gs_result_cell){NULL, NAN};
    table->fill_row(table->self, row, pool, cells);
}
