#include "mpi/csv/typed_rows.h"

#include "mpi/csv/csv.h"
#include "src/arrow/column.h"
#include "src/base/numeric.h"

enum { CELLS_AT_HAND = 1 << 14, FEWEST_ROWS_AT_HAND = 8 };

struct gs_typed_rows {
    gs_table_scan scan;
    gs_arrow_slice left; // of the latest batch
    int64_t width, capacity;
    gs_arrow_column **columns;  // null where not in use
    int64_t first, count;       // the rows at hand
    gs_cell *cells;             // [capacity][width]
    char (*room)[GS_CELL_ROOM]; // [width][capacity]
    int32_t *starts;
};

gs_status gs_typed_rows_open(gs_pool *pool, const gs_typed_table *table, int64_t width,
                             const bool *used, char mark, int64_t begin, int64_t end,
                             gs_typed_rows **opened, gs_error *error) {
    const int64_t capacity = gs_clamp(CELLS_AT_HAND / width, FEWEST_ROWS_AT_HAND, GS_RUN_ROWS);
    gs_typed_rows *rows = *opened = GS_NEW(pool, gs_typed_rows, 1);
    *rows = (gs_typed_rows){.width = width,
                            .capacity = capacity,
                            .columns = GS_NEW(pool, gs_arrow_column *, width),
                            .first = begin,
                            .cells = GS_NEW(pool, gs_cell, capacity * width),
                            .room = gs_alloc(pool, capacity * width, GS_CELL_ROOM),
                            .starts = GS_NEW(pool, int32_t, (capacity + 1) * width)};
    for (int64_t i = 0; i < capacity * width; i++)
        rows->cells[i].text = rows->room[0];
    for (int32_t i = 0; i <= capacity; i++)
        rows->starts[i * width] = i;
    bool *wanted = GS_NEW(pool, bool, table->schema->n_children);
    for (int64_t c = 0; c < width; c++) {
        wanted[c] = !used || used[c];
        if (wanted[c])
            GS_TRY(
                gs_error_within(error,
                                gs_arrow_column_open(pool, table->schema->children[c], table->zone,
                                                     mark, &rows->columns[c], error),
                                table->name));
    }
    return table->scan(pool, table, wanted, begin, end, &rows->scan, error);
}

gs_status gs_typed_rows_reach(gs_typed_rows *rows, int64_t position, gs_error *error) {
    if (position < rows->first + rows->count)
        return GS_OK;
    gs_arrow_slice *left = &rows->left;
    if (!left->count)
        GS_TRY(rows->scan.next(rows->scan.self, left, error));
    rows->first += rows->count;
    rows->count = gs_min(left->count, rows->capacity);
    for (int64_t c = 0; c < rows->width && rows->count; c++)
        if (rows->columns[c])
            gs_arrow_cells(rows->columns[c], left->array->children[rows->scan.child[c]],
                           left->first, rows->count, rows->cells + c, rows->width,
                           rows->room + c * rows->capacity);
    left->first += rows->count;
    left->count -= rows->count;
    return GS_OK;
}

gs_even_rows gs_typed_rows_from(const gs_typed_rows *rows, int64_t position) {
    const int64_t skipped = position - rows->first;
    return (gs_even_rows){rows->count - skipped, rows->width, rows->cells + skipped * rows->width,
                          rows->starts};
}

static void add_cell(gs_text *text, gs_cell cell, bool last) {
    gs_text_add_quoted(text, '"', cell.text, cell.size);
    gs_text_append(text, last ? "\n" : ",", 1);
}

// pandas stores the numbers of its rows in a last column. Without a name, it is passed over.
void gs_add_typed_header(const gs_typed_table *table, gs_text *text) {
    const int64_t width = table->schema->n_children;
    for (int64_t c = 0; c < width; c++) {
        const struct ArrowSchema *type = table->schema->children[c];
        const bool unnamed =
            !type->name || (!strcmp(type->name, "__index_level_0__") && *type->format == 'l');
        add_cell(text, gs_cell_of(unnamed ? "" : type->name), c + 1 == width);
    }
}

gs_status gs_add_typed_sample(const gs_typed_table *table, gs_text *text, gs_error *error) {
    GS_SCRATCH(scratch);
    const int64_t width = table->schema->n_children;
    const int64_t count = gs_min(table->rows, GS_SAMPLE_ROWS + 1);
    if (!width)
        return GS_FAIL(error, "%s: it has no columns", table->name);
    gs_typed_rows *rows;
    GS_TRY(gs_typed_rows_open(scratch, table, width, NULL, '.', 0, count, &rows, error));
    for (int64_t row = 0; row < count; row++) {
        GS_TRY(gs_typed_rows_reach(rows, row, error));
        const gs_cell *cells = gs_typed_rows_from(rows, row).cells;
        for (int64_t c = 0; c < width; c++)
            add_cell(text, cells[c], c + 1 == width);
    }
    return GS_OK;
}
