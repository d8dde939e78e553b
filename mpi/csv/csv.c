#include "mpi/csv/csv.h"

#include "src/base/numeric.h"

#include <inttypes.h>

// Spreadsheets pad rows with empty cells.
enum { MOST_EMPTY_COLUMNS = 1 << 14, RUN_CELLS = 16 * GS_RUN_ROWS };

// A message may name a file that only another rank has opened.
static bool is_typed(const gs_csv_file *file) {
    bool found = file->table;
    if (!found && !file->header.columns)
        gs_detect_parquet(file->path, &found, &(gs_error){0});
    return found;
}

const char *gs_csv_locate(gs_pool *pool, void *csv, uint64_t origin) {
    const gs_csv *reader = csv;
    const gs_csv_file *file = &reader->files[origin >> GS_OFFSET_BITS];
    const int64_t offset = (int64_t)(origin & ((1ull << GS_OFFSET_BITS) - 1));
    return is_typed(file) ? gs_format(pool, "%s, row %" PRId64, file->path, offset + 1)
                          : gs_text_place(pool, file->path, reader->options->encoding, offset);
}

const char *gs_csv_locate_header(gs_csv *csv, int64_t file) {
    if (is_typed(&csv->files[file]))
        return csv->files[file].path;
    return gs_csv_locate(csv->pool, csv,
                         (uint64_t)file << GS_OFFSET_BITS |
                             (uint64_t)csv->files[file].header.offset);
}

void gs_csv_use_column(gs_csv *csv, int64_t file, int64_t column) {
    gs_csv_file *of = &csv->files[file];
    if (!of->table || column < 0)
        return;
    of->used = of->used ? of->used : GS_NEW(csv->pool, bool, of->header.count);
    of->used[column] = true;
}

void gs_csv_restart(gs_csv *csv, int64_t file) {
    gs_pool_destroy(csv->open);
    csv->open = NULL;
    csv->stream = NULL;
    csv->skim.stretch_end = 0;
    csv->typed = NULL;
    csv->current = gs_max(file, csv->first_own);
}

static gs_status refuse_row(gs_csv *csv, const char *cause, gs_error *error) {
    return GS_FAIL(error, "%s: %s", gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)), cause);
}

// Drops what was used, and reads on.
static gs_status advance(gs_csv *csv, gs_error *error) {
    const int64_t used = csv->used;
    csv->used = 0;
    return gs_text_stream_advance(csv->stream, used, error);
}

static gs_status skip_to_first_row(gs_csv *csv, const gs_csv_file *file, gs_error *error) {
    gs_text_stream *stream = csv->stream;
    if (stream->splittable)
        GS_TRY(gs_text_stream_seek(stream, file->begin, error));
    csv->used = 0;
    for (bool open = file->begins_in_quote; open || stream->offset + csv->used < file->begin;) {
        if (csv->used == stream->size && stream->ended)
            break;
        if (csv->used == stream->size) {
            GS_TRY(advance(csv, error));
            continue;
        }
        const char *line = stream->bytes + csv->used, *next = gs_next_line(line);
        open = open && gs_quote_open_after(line, next, file->header.separator, true);
        csv->used = next - stream->bytes;
    }
    return GS_OK;
}

static gs_status open_typed(gs_csv *csv, const gs_csv_file *file, gs_error *error) {
    csv->used = file->begin;
    csv->row.count = file->header.count;
    return gs_typed_rows_open(csv->open, file->table, file->header.count, file->used,
                              file->header.decimal.mark, file->begin, file->end, &csv->typed,
                              error);
}

static gs_status take_typed_row(gs_csv *csv, const gs_csv_file *file, bool *found,
                                gs_error *error) {
    if (!(*found = csv->used < file->end))
        return GS_OK;
    GS_TRY(gs_typed_row(csv->typed, csv->used, &csv->row.cells, error));
    csv->offset = file->rows_before + csv->used++;
    return GS_OK;
}

static gs_status open_current(gs_csv *csv, gs_error *error) {
    const gs_csv_file *file = &csv->files[csv->current];
    csv->open = gs_pool_create(csv->pool);
    if (file->table) {
        csv->row = (gs_csv_row){.simd = gs_simd_level(), .capacity = file->header.count};
        return open_typed(csv, file, error);
    }
    csv->row = gs_csv_row_create(csv->open, file->header.separator,
                                 file->header.count + MOST_EMPTY_COLUMNS);
    csv->ahead = gs_csv_row_create(csv->open, file->header.separator, RUN_CELLS);
    GS_TRY(gs_text_stream_open(csv->open, file->path, csv->options->encoding, &csv->stream, error));
    return file->begin < file->end ? skip_to_first_row(csv, file, error) : GS_OK;
}

enum { STRETCH_BYTES = 64 << 10, STRETCHES = 256, LEAST_STRETCHES_A_RANK = 4 };

void gs_csv_skim(gs_csv *csv, int ranks) {
    const int64_t leap =
        csv->bytes / gs_max(STRETCHES, (int64_t)LEAST_STRETCHES_A_RANK * ranks) - STRETCH_BYTES;
    csv->skim.leap = leap > STRETCH_BYTES ? leap : 0;
}

static gs_status leap_after_stretch(gs_csv *csv, const gs_csv_file *file, gs_error *error) {
    const int64_t at = csv->stream->offset + csv->used;
    const int64_t to = gs_min(at + csv->skim.leap, gs_min(file->end, file->size) - STRETCH_BYTES);
    csv->skim.stretch_end = gs_max(csv->skim.stretch_end, file->begin + STRETCH_BYTES);
    if (at < csv->skim.stretch_end || to <= at || !csv->stream->splittable || file->header.is_nem12)
        return GS_OK;
    csv->skim.stretch_end = to + STRETCH_BYTES;
    csv->skim.leaps++;
    csv->skim.skipped += to - at;
    csv->used = 0;
    return gs_text_stream_seek(csv->stream, to, error);
}

static gs_status split_next(gs_csv *csv, const gs_csv_file *file, bool *found, gs_error *error) {
    const gs_text_stream *stream = csv->stream;
    if (csv->skim.leap)
        GS_TRY(leap_after_stretch(csv, file, error));
    for (*found = false; file->begin < file->end;) {
        const char *at = stream->bytes + csv->used, *end = stream->bytes + stream->size;
        while (at < end && gs_ends_line(*at))
            at++;
        csv->used = at - stream->bytes;
        csv->offset = stream->offset + csv->used;
        if (csv->offset >= file->end || (at == end && stream->ended))
            break;
        const char *next = at < end ? gs_split_row(&csv->row, at, end) : NULL;
        if ((*found = next != NULL)) {
            csv->used = next - stream->bytes;
            if (stream->ended && next == end && stream->splittable && gs_is_digit(end[-2]))
                csv->seen.cut_file = gs_min(csv->seen.cut_file, csv->current);
            break;
        }
        if (stream->ended)
            return refuse_row(csv, "a quote is opened and never closed", error);
        GS_TRY(advance(csv, error));
    }
    return GS_OK;
}

// Joining files leaves their headers among the rows.
static bool repeats_header(const gs_csv_row *row, const gs_header *header) {
    for (int64_t i = 0; i < gs_min(row->count, header->count); i++) {
        const gs_cell cell = row->cells[i];
        const char *name = header->columns[i].name;
        if ((cell.size && *cell.text != *name) ||
            strncmp(name, cell.text, (size_t)cell.size) != 0 || name[cell.size])
            return false;
    }
    return row->count >= header->count;
}

// The word and then only numbers: with an ID or a date after it, it names a kind of reading.
static bool is_total(const gs_cell *cell, const gs_cell *end, gs_decimal_mark decimal) {
    const gs_cell word = {cell->text, cell->size - (cell->text[cell->size - 1] == ':')};
    if (gs_is_digit(cell->text[cell->size - 1]) ||
        gs_cell_among(word, GS_TOTAL_NAMES "|grand total") < 0)
        return false;
    for (double value; ++cell < end;)
        if (gs_parse_number(*cell, decimal, &value) == GS_MALFORMED && !gs_unit_in_cell(*cell))
            return false;
    return true;
}

// Beside a meter and a time, a word such as Total names a tariff or an area.
static bool has_keys_beside(const gs_csv_file *file, const gs_csv_row *row, const gs_cell *word) {
    for (const int64_t *key = file->keys; key < file->keys + file->key_count; key++)
        if (*key >= row->count || !row->cells[*key].size || &row->cells[*key] == word)
            return false;
    return file->key_count;
}

// A line without any separator that is a comment, a sentence, or a count such as "(20 rows)". A row
// that was cut short after its ID is none of these.
static bool is_remark(const gs_csv_row *row, const gs_header *header) {
    const gs_cell line = *row->cells;
    if (row->count > 1 || header->count < 2 || gs_cell_matches(line, "*;*,*\t*,*|*"))
        return false;
    return gs_cell_matches(line, "# *,(* row*)") ||
           (!gs_is_digit(*line.text) && gs_cell_matches(line, "* * * * *"));
}

bool gs_csv_is_filler(gs_csv *csv, const gs_csv_row *row) {
    const gs_csv_file *file = &csv->files[csv->current];
    const gs_header *header = &file->header;
    const gs_cell *cell = row->cells, *end = cell + gs_min(row->count, row->capacity);
    while (cell < end && !cell->size)
        cell++;
    if (cell == end || header->is_nem12)
        return cell == end;
    if ((!is_total(cell, end, header->decimal) || has_keys_beside(file, row, cell)) &&
        !is_remark(row, header))
        return repeats_header(row, header);
    csv->seen.total_file = gs_min(csv->seen.total_file, csv->current);
    return true;
}

static gs_status check_width(gs_csv *csv, const gs_header *header, gs_error *error) {
    int64_t count = csv->row.count;
    while (count > header->count && count <= csv->row.capacity && !csv->row.cells[count - 1].size)
        count--;
    if (count == header->count || header->is_nem12)
        return GS_OK;
    const char *cause =
        gs_format(csv->pool, "the row has %" PRId64 " cell%s, but the header has %" PRId64 "; %s",
                  count, count == 1 ? "" : "s", header->count,
                  count < header->count
                      ? "complete the row or, if the header is another line, give --header-row"
                      : "put quotes around a cell that holds the separator");
    return refuse_row(csv, cause, error);
}

gs_status gs_csv_next(gs_csv *csv, bool *found, gs_error *error) {
    while (csv->current < csv->end_own) {
        const gs_csv_file *file = &csv->files[csv->current];
        if (!csv->open)
            GS_TRY(open_current(csv, error));
        GS_TRY((file->table ? take_typed_row : split_next)(csv, file, found, error));
        if (!*found)
            gs_csv_restart(csv, csv->current + 1);
        else if (!gs_csv_is_filler(csv, &csv->row))
            return check_width(csv, &file->header, error);
    }
    *found = false;
    return GS_OK;
}
