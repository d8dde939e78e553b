#include "mpi/csv/typed_rows.h"

#include "mpi/csv/csv.h"
#include "src/arrow/column.h"
#include "src/base/numeric.h"

enum { CELLS_AT_HAND = 1 << 14, FEWEST_ROWS_AT_HAND = 8 };

struct gs_typed_rows {
    gs_table_scan scan;
    gs_arrow_slice slice; // the rows at hand
    int64_t first;        // the position of the first of them
    int64_t width, capacity;
    gs_arrow_column **columns; // null where not in use

    int64_t first_spelled, spelled;
    gs_cell *cells;             // [capacity][width]
    char (*room)[GS_CELL_ROOM]; // [width][capacity]

    gs_cell column_cells[GS_RUN_ROWS];
    char column_room[GS_RUN_ROWS][GS_CELL_ROOM];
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
                            .room = gs_alloc(pool, capacity * width, GS_CELL_ROOM)};
    for (int64_t i = 0; i < capacity * width; i++)
        rows->cells[i].text = rows->room[0];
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

int64_t gs_typed_rows_at_hand(const gs_typed_rows *rows, int64_t position) {
    return rows->first + rows->slice.count - position;
}

static const struct ArrowArray *array_of(const gs_typed_rows *rows, int64_t column) {
    return rows->slice.array->children[rows->scan.child[column]];
}

static int64_t place_in_array(const gs_typed_rows *rows, int64_t position) {
    return rows->slice.first + position - rows->first;
}

// Many rows are spelled quicker than one at a time, but only a reader that takes every row needs
// them. So their number doubles while no row is passed over.
static void spell_rows(gs_typed_rows *rows, int64_t position) {
    const bool follows = position == rows->first_spelled + rows->spelled;
    rows->spelled = gs_clamp(follows ? 2 * rows->spelled : 1, 1,
                             gs_min(rows->capacity, gs_typed_rows_at_hand(rows, position)));
    rows->first_spelled = position;
    for (int64_t c = 0; c < rows->width; c++)
        if (rows->columns[c])
            gs_arrow_cells(rows->columns[c], array_of(rows, c), place_in_array(rows, position),
                           rows->spelled, rows->cells + c, rows->width,
                           rows->room + c * rows->capacity);
}

gs_status gs_typed_row(gs_typed_rows *rows, int64_t position, gs_cell **cells, gs_error *error) {
    while (!gs_typed_rows_at_hand(rows, position)) {
        rows->first = position;
        GS_TRY(rows->scan.next(rows->scan.self, &rows->slice, error));
    }
    if (position >= rows->first_spelled + rows->spelled)
        spell_rows(rows, position);
    *cells = rows->cells + (position - rows->first_spelled) * rows->width;
    return GS_OK;
}

const gs_cell *gs_typed_cells(gs_typed_rows *rows, int64_t column, int64_t position,
                              int64_t count) {
    gs_arrow_cells(rows->columns[column], array_of(rows, column), place_in_array(rows, position),
                   count, rows->column_cells, 1, rows->column_room);
    return rows->column_cells;
}

bool gs_typed_tags(const gs_typed_rows *rows, int64_t column, int64_t position, int64_t count,
                   uint64_t *tags) {
    return gs_arrow_tags(rows->columns[column], array_of(rows, column),
                         place_in_array(rows, position), count, tags);
}

int64_t gs_typed_numbers(const gs_typed_rows *rows, int64_t column, int64_t position, int64_t count,
                         double *numbers) {
    return gs_arrow_numbers(rows->columns[column], array_of(rows, column),
                            place_in_array(rows, position), count, numbers);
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
        gs_cell *cells;
        GS_TRY(gs_typed_row(rows, row, &cells, error));
        for (int64_t c = 0; c < width; c++)
            add_cell(text, cells[c], c + 1 == width);
    }
    return GS_OK;
}
