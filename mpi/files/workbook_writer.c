// An Excel workbook, in which a text stays a text: no ID loses its zeros or its last digits.
#include "mpi/files/table_formats.h"

#ifdef GS_HAVE_XLSXWRITER
#include "mpi/files/text_stream.h"
#include "src/base/numeric.h"
#include "src/text/number.h"
#include "src/text/rows.h"

#include <xlsxwriter.h>

enum { NARROWEST = 8, WIDEST = 60, FILTER_BUTTON = 3 };

typedef struct {
    gs_pool *pool;
    const char *kinds;
    lxw_workbook *book;
    lxw_worksheet *sheet;
    lxw_format *heading, *text;
    gs_cell *names;
    int64_t columns, *widths;
    lxw_row_t rows; // in the sheet
} writer;

static gs_status check(lxw_error result, gs_error *error) {
    return result == LXW_NO_ERROR ? GS_OK : GS_FAIL(error, "%s", lxw_strerror(result));
}

static bool is_number(const writer *to, int64_t column, gs_cell cell, double *number) {
    const bool is_text = column < (int64_t)strlen(to->kinds) && to->kinds[column] == GS_TEXT_COLUMN;
    return to->rows && !is_text &&
           gs_parse_number(cell, (gs_decimal_mark){'.', true}, number) == GS_PARSED &&
           !isnan(*number);
}

static gs_status add_cells(writer *to, const gs_cell *cells, gs_error *error) {
    GS_SCRATCH(scratch);
    for (lxw_col_t c = 0; c < (lxw_col_t)to->columns; c++) {
        double number;
        to->widths[c] = gs_max(to->widths[c], cells[c].size);
        if (is_number(to, c, cells[c], &number))
            GS_TRY(check(worksheet_write_number(to->sheet, to->rows, c, number, NULL), error));
        else if (cells[c].size)
            GS_TRY(check(worksheet_write_string(to->sheet, to->rows, c,
                                                gs_cell_copy(scratch, gs_cell_unguarded(cells[c])),
                                                to->rows ? to->text : to->heading),
                         error));
    }
    to->rows++;
    return GS_OK;
}

static void finish_sheet(const writer *to) {
    if (!to->sheet)
        return;
    worksheet_freeze_panes(to->sheet, 1, 0);
    worksheet_autofilter(to->sheet, 0, 0, to->rows - 1, (lxw_col_t)(to->columns - 1));
    for (lxw_col_t c = 0; c < (lxw_col_t)to->columns; c++)
        worksheet_set_column(to->sheet, c, c,
                             (double)gs_clamp(to->widths[c] + FILTER_BUTTON, NARROWEST, WIDEST),
                             NULL);
}

static gs_status start_sheet(writer *to, gs_error *error) {
    finish_sheet(to);
    to->rows = 0;
    to->sheet = workbook_add_worksheet(to->book, NULL);
    return to->sheet ? add_cells(to, to->names, error)
                     : GS_FAIL(error, "there is no room for temporary files");
}

// A table that outgrows a sheet goes on in the next.
static gs_status add_row(writer *to, const gs_csv_row *row, gs_error *error) {
    if (to->rows == LXW_ROW_MAX)
        GS_TRY(start_sheet(to, error));
    if (to->names)
        return add_cells(to, row->cells, error);
    if (row->count > LXW_COL_MAX)
        return GS_FAIL(error, "a workbook holds %d columns at most; name it .csv", LXW_COL_MAX);
    to->columns = row->count;
    to->widths = GS_NEW(to->pool, int64_t, to->columns);
    to->names = GS_NEW(to->pool, gs_cell, to->columns);
    for (int64_t c = 0; c < to->columns; c++)
        to->names[c] = gs_cell_of(gs_cell_copy(to->pool, row->cells[c]));
    return start_sheet(to, error);
}

static gs_status add_draft(writer *to, const char *draft, gs_error *error) {
    gs_text_stream *lines;
    GS_TRY(gs_text_stream_open(to->pool, draft, NULL, &lines, error));
    gs_csv_row row = gs_csv_row_create(to->pool, ',', LXW_COL_MAX);
    for (const char *at = lines->bytes; !lines->ended;) {
        GS_TRY(gs_text_stream_advance(lines, at - lines->bytes, error));
        const char *end = lines->bytes + lines->size, *next;
        for (at = lines->bytes; at < end && (next = gs_split_row(&row, at, end)); at = next)
            if (!gs_ends_line(*at))
                GS_TRY(add_row(to, &row, error));
    }
    finish_sheet(to);
    return GS_OK;
}

static gs_status write_workbook(const char *draft, const char *kinds, const char *path,
                                gs_error *error) {
    GS_SCRATCH(scratch);
    writer to = {scratch, kinds,
                 workbook_new_opt(path, &(lxw_workbook_options){.constant_memory = true})};
    if (!to.book)
        return GS_FAIL(error, "out of memory");
    format_set_bold(to.heading = workbook_add_format(to.book));
    format_set_num_format(to.text = workbook_add_format(to.book), "@");
    const gs_status status = add_draft(&to, draft, error);
    const lxw_error closed = workbook_close(to.book);
    return status == GS_OK ? check(closed, error) : status;
}

static gs_status check_library(gs_error *error) {
    (void)error;
    return GS_OK;
}
#else
#define write_workbook NULL

static gs_status check_library(gs_error *error) {
    return GS_FAIL(error, "this gridsift was built without libxlsxwriter, which writes workbooks; "
                          "install that and build again, or name the file .csv");
}
#endif

const gs_table_format gs_workbook_format = {"a workbook", "*.xlsx", check_library, write_workbook};
