#include "mpi/files/result_csv.h"

#include "mpi/files/table_formats.h"
#include "mpi/files/text_rows.h"
#include "src/text/number.h"

#include <math.h>

typedef struct {
    const gs_result_table *table;
    gs_result_cell *cells;
} csv_writer;

// Far faster than a format, which counts over millions of rows.
static void add_count(gs_text *text, int64_t count) {
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    gs_text_append(text, first, digits + sizeof digits - first);
}

static void add_number(gs_text *text, double number, int decimals) {
    if (decimals == GS_SHORTEST_FLOAT)
        gs_text_add_float(text, (float)number);
    else if (decimals == GS_NINE_DIGITS)
        gs_text_add(text, "%.9g", number);
    else if (!decimals && number >= 0 && number < 1e18)
        add_count(text, (int64_t)(number + 0.5));
    else
        gs_text_add(text, "%.*f", decimals, number);
}

static void add_row(const void *self, int64_t row, gs_text *text) {
    GS_SCRATCH(scratch);
    const csv_writer *writer = self;
    const gs_result_table *table = writer->table;
    gs_result_row(table, row, scratch, writer->cells);
    for (int64_t c = 0; c < table->column_count; c++) {
        const gs_result_cell *cell = &writer->cells[c];
        if (cell->text)
            gs_text_add_cell(text, cell->text);
        else if (!isnan(cell->number))
            add_number(text, cell->number, table->columns[c].decimals);
        gs_text_append(text, c + 1 < table->column_count ? "," : "\n", 1);
    }
}

static const char *kinds_of(gs_pool *pool, const gs_result_table *table) {
    char *kinds = GS_NEW(pool, char, table->column_count + 1);
    for (int64_t c = 0; c < table->column_count; c++) {
        const int decimals = table->columns[c].decimals;
        kinds[c] = decimals == GS_TEXT_CELLS ? GS_TEXT_COLUMN
                   : decimals                ? GS_REAL_COLUMN
                                             : GS_WHOLE_COLUMN;
    }
    return kinds;
}

static gs_text header_of(gs_pool *pool, const gs_result_table *table) {
    gs_text header = {.pool = pool};
    for (int64_t c = 0; c < table->column_count; c++) {
        gs_text_add_cell(&header, table->columns[c].name);
        gs_text_add(&header, c + 1 < table->column_count ? "," : "\n");
    }
    return header;
}

gs_status gs_write_table(gs_job *job, const char *path, const gs_result_table *table) {
    GS_SCRATCH(scratch);
    const csv_writer writer = {table, GS_NEW(scratch, gs_result_cell, table->column_count)};
    return gs_write_rows(job, path, header_of(scratch, table).bytes, kinds_of(scratch, table),
                         table->rows, add_row, &writer);
}

gs_status gs_table_file_begin(gs_job *job, gs_pool *pool, const char *path,
                              const gs_result_table *table, gs_text_file **file) {
    GS_TRY(gs_text_file_begin(job, pool, path, file));
    gs_text_file_set_kinds(*file, kinds_of(pool, table));
    gs_text header = job->comm->rank ? (gs_text){.pool = pool} : header_of(pool, table);
    return gs_text_file_append(job, *file, &header);
}

gs_status gs_table_file_append(gs_job *job, gs_text_file *file, const gs_result_table *table) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    const csv_writer writer = {table, GS_NEW(scratch, gs_result_cell, table->column_count)};
    gs_text text = {.pool = scratch};
    for (int64_t row = 0; row < table->rows; row++)
        add_row(&writer, row, &text);
    return gs_text_file_append(job, file, &text);
}
