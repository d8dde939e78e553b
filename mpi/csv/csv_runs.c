#include "mpi/csv/csv_runs.h"

#include "src/base/numeric.h"
#include "src/text/cell_tags.h"

gs_csv_run gs_csv_peek(gs_csv *csv) {
    const gs_text_stream *stream = csv->stream;
    const gs_csv_file *file = &csv->files[csv->current];
    if (csv->typed)
        return (gs_csv_run){.even.count =
                                gs_min(GS_RUN_ROWS, gs_typed_rows_at_hand(csv->typed, csv->used)),
                            .offset = file->rows_before + csv->used};
    const char *at = stream->bytes + csv->used, *end = stream->bytes + stream->size;
    while (at < end && gs_ends_line(*at))
        at++;
    // The very last row is left to gs_csv_next, which sees whether it is whole.
    const char *own_end =
        stream->bytes + gs_clamp(file->end - stream->offset, 0, stream->size - stream->ended);
    // Runs grow only while they succeed, so that an uneven file wastes little.
    const int64_t most = gs_min(GS_RUN_ROWS, 4 * csv->last_run + 1);
    const gs_csv_run run = {gs_split_even_rows(&csv->ahead, at, own_end, file->header.count, most),
                            stream->offset + (at - stream->bytes)};
    csv->last_run = run.even.count;
    return run;
}

gs_csv_run gs_csv_current(const gs_csv *csv) {
    return (gs_csv_run){{.count = 1, .cells = csv->row.cells}, csv->offset};
}

static int64_t position_in_table(const gs_csv *csv, int64_t offset) {
    return offset - csv->files[csv->current].rows_before;
}

void gs_csv_skip_to(gs_csv *csv, int64_t offset) {
    csv->used = csv->typed ? position_in_table(csv, offset) : offset - csv->stream->offset;
}

// With the column's cell first in each row.
static gs_even_rows cells_of_column(const gs_csv *csv, const gs_csv_run *run, int64_t column) {
    const int64_t count = run->even.count;
    if (!csv->typed)
        return (gs_even_rows){count, run->even.stride, run->even.cells + column};
    return (gs_even_rows){
        count, 1, gs_typed_cells(csv->typed, column, position_in_table(csv, run->offset), count)};
}

void gs_run_tags(const gs_csv *csv, const gs_csv_run *run, int64_t column, uint64_t *tags) {
    if (csv->typed && gs_typed_tags(csv->typed, column, position_in_table(csv, run->offset),
                                    run->even.count, tags))
        return;
    const gs_even_rows rows = cells_of_column(csv, run, column);
    for (int64_t i = 0; i < rows.count; i++)
        tags[i] = gs_tag_cell(rows.cells[i * rows.stride], tags[i]);
}

int64_t gs_run_numbers(const gs_csv *csv, const gs_csv_run *run, int64_t column, double *numbers) {
    const int64_t good =
        csv->typed ? gs_typed_numbers(csv->typed, column, position_in_table(csv, run->offset),
                                      run->even.count, numbers)
                   : -1;
    if (good >= 0)
        return good;
    const gs_even_rows rows = cells_of_column(csv, run, column);
    return gs_parse_numbers(rows.cells, rows.stride, rows.count,
                            csv->files[csv->current].header.decimal, csv->row.simd, numbers);
}

gs_status gs_csv_scan_file(gs_csv *csv, int64_t file,
                           void (*visit)(void *self, const gs_cell *cells), void *self,
                           gs_error *error) {
    gs_csv_restart(csv, file);
    for (bool found;;) {
        GS_TRY(gs_csv_next(csv, &found, error));
        if (!found || csv->current != file)
            break;
        visit(self, csv->row.cells);
        if (csv->typed)
            continue;
        const gs_csv_run run = gs_csv_peek(csv);
        gs_csv_row row = {.count = csv->files[file].header.count, .capacity = run.even.stride};
        for (int64_t i = 0; i < run.even.count; i++) {
            row.cells = (gs_cell *)run.even.cells + i * run.even.stride;
            if (!gs_csv_is_filler(csv, &row))
                visit(self, row.cells);
        }
        gs_csv_skip_to(csv, gs_run_offset(&run, run.even.count));
    }
    gs_csv_restart(csv, 0);
    return GS_OK;
}
