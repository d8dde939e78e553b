#include "mpi/csv/side_table.h"

#include "mpi/csv/csv_cells.h"
#include "src/base/random.h"
#include "src/schema/column_tests.h"

#include <stdlib.h>

typedef struct {
    gs_csv *csv;
    const gs_field *fields;
    int field_count;
    int64_t *columns; // [file][field]; -1 where absent
} side_table;

static bool is_taken(const side_table *table, const int64_t *columns, int64_t column) {
    for (int i = 0; i < table->field_count; i++)
        if (columns[i] == column)
            return true;
    return false;
}

static int64_t only_spare_column(const side_table *table, const gs_header *header,
                                 const int64_t *columns) {
    int64_t spare = -1, count = 0;
    for (int64_t i = 0; i < header->count; i++)
        if (*header->columns[i].name && !is_taken(table, columns, i)) {
            spare = i;
            count++;
        }
    return count == 1 ? spare : -1;
}

static const char *how_to_name(gs_pool *pool, const gs_field *field) {
    if (field->kind == GS_FIELD_LABEL)
        return "choose one with --label-column";
    return field->kind == GS_FIELD_ID
               ? "name one 'meter_id'"
               : gs_format(pool, "name one '%.*s'", (int)strcspn(field->names, "|"), field->names);
}

static gs_status find_time_by_its_cells(const side_table *table, int64_t file, int field_number,
                                        gs_error *error) {
    const gs_header *header = &table->csv->files[file].header;
    const gs_field *field = &table->fields[field_number];
    int64_t *columns = table->columns + file * table->field_count, fitting = -1, fits = 0,
            dated = -1;
    for (int64_t i = header->count - 1; i >= 0; i--) {
        const gs_column *column = &header->columns[i];
        if (is_taken(table, columns, i))
            continue;
        if (gs_may_hold_dates(column) && gs_name_has_word(column->name, field->words))
            fitting = i, fits++;
        dated = gs_holds_dates(column) ? i : dated;
    }
    if (fits == 1)
        columns[field_number] = fitting;
    const int64_t doubtful = fits ? fitting : dated;
    if (fits == 1 || doubtful < 0 || !field->advice)
        return GS_OK;
    return GS_FAIL(error, "%s: '%s' may be the %s; %s", gs_csv_locate_header(table->csv, file),
                   header->columns[doubtful].name, field->title, field->advice);
}

static gs_status find_columns(const side_table *table, int64_t file, gs_error *error) {
    const gs_header *header = &table->csv->files[file].header;
    int64_t *columns = table->columns + file * table->field_count;
    for (int i = 0; i < table->field_count; i++) {
        const gs_field *field = &table->fields[i];
        if (field->chosen &&
            gs_header_choose(header, "", field->chosen, &columns[i], error) == GS_OK)
            continue;
        if (field->insisted)
            return GS_FAIL(error, "%s: no column is called '%s'; the columns are %s",
                           gs_csv_locate_header(table->csv, file), field->chosen,
                           gs_header_list(table->csv->pool, header, NULL, header->count));
        columns[i] = gs_header_find(header, field->names);
    }
    for (int i = 0; i < table->field_count; i++)
        if (columns[i] < 0 && table->fields[i].words)
            GS_TRY(find_time_by_its_cells(table, file, i, error));
    for (int i = 0; i < table->field_count; i++) {
        const gs_field *field = &table->fields[i];
        if (columns[i] >= 0 || field->optional ||
            (field->kind != GS_FIELD_ANY &&
             (columns[i] = only_spare_column(table, header, columns)) >= 0))
            continue;
        return GS_FAIL(error, "%s: no column holds the %s; the columns are %s; %s",
                       gs_csv_locate_header(table->csv, file), field->title,
                       gs_header_list(table->csv->pool, header, NULL, header->count),
                       how_to_name(table->csv->pool, field));
    }
    return GS_OK;
}

static gs_status read_field(gs_csv *csv, const gs_field *field, int64_t column,
                            gs_field_value *value, gs_error *error) {
    *value = (gs_field_value){.text = {"", 0}, .number = NAN, .label = GS_UNKNOWN};
    if (column < 0)
        return GS_OK;
    value->text = csv->row.cells[column];
    value->present = field->kind == GS_FIELD_ID || !gs_cell_is_blank(value->text);
    gs_moment moment = {0};
    switch (field->kind) {
    case GS_FIELD_ID:
        GS_TRY(gs_csv_id(csv, column, &value->text, error));
        value->key = gs_hash(value->text.text, (size_t)value->text.size, 0);
        return GS_OK;
    case GS_FIELD_TEXT:
        value->key = gs_cell_key(value->text);
        return GS_OK;
    case GS_FIELD_ANY:
        value->key = gs_cell_key(value->text);
        if (gs_parse_number(value->text, csv->files[csv->current].header.decimal, &value->number) !=
            GS_PARSED)
            value->number = NAN;
        return GS_OK;
    case GS_FIELD_NUMBER:
        if (gs_units[csv->files[csv->current].header.columns[column].unit].energy != GS_KWH)
            return gs_csv_refuse(csv, column, "is not in kWh; convert the column", error);
        return gs_csv_number(csv, column, &value->number, error);
    case GS_FIELD_TIME:
        if (value->present || !field->optional)
            GS_TRY(gs_csv_time(csv, column, value->text, &moment, error));
        value->time = moment.time;
        return GS_OK;
    default:
        return gs_csv_label(csv, column, &value->label, error);
    }
}

static gs_status visit_rows(const side_table *table, gs_row_visitor visit, void *self,
                            gs_error *error) {
    gs_csv *csv = table->csv;
    gs_field_value *values = GS_NEW(csv->pool, gs_field_value, table->field_count);
    for (int64_t i = csv->first_own * table->field_count; i < csv->end_own * table->field_count;
         i++)
        gs_csv_use_column(csv, i / table->field_count, table->columns[i]);
    for (bool found;;) {
        GS_TRY(gs_csv_next(csv, &found, error));
        if (!found)
            return GS_OK;
        const int64_t *columns = table->columns + csv->current * table->field_count;
        for (int i = 0; i < table->field_count; i++)
            GS_TRY(read_field(csv, &table->fields[i], columns[i], &values[i], error));
        const gs_status status = visit(self, values, error);
        if (status != GS_OK)
            return gs_error_within(error, status,
                                   gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)));
    }
}

// Whether the file is valid UTF-8 and holds more than ASCII, which other encodings hardly ever do.
static bool shows_utf8(const char *path) {
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    gs_error ignored;
    if (gs_text_stream_open(scratch, path, NULL, &stream, &ignored) != GS_OK)
        return false;
    bool beyond_ascii = false;
    while (!stream->ended) {
        if (gs_text_stream_advance(stream, stream->size, &ignored) != GS_OK)
            return false;
        for (int64_t i = 0; i < stream->size; i++)
            beyond_ascii |= stream->bytes[i] & 0x80;
    }
    return beyond_ascii;
}

gs_status gs_drop_encoding_for_utf8(gs_job *job, const char *path, const char **encoding) {
    GS_SCRATCH(scratch);
    if (!*encoding)
        return GS_OK;
    gs_listed_file *files;
    int64_t count;
    GS_TRY(gs_list_files(job, scratch, &path, 1, NULL, &files, &count));
    bool is_utf8 = false;
    for (int64_t f = job->comm->rank; f < count; f += job->comm->size)
        is_utf8 |= shows_utf8(files[f].path);
    *encoding = gs_any(job->comm, is_utf8) ? NULL : *encoding;
    return GS_OK;
}

static gs_status prepare(gs_job *job, const side_table *table) {
    gs_csv *csv = table->csv;
    int64_t *dates = GS_NEW(csv->pool, int64_t, csv->file_count);
    gs_status status = GS_OK;
    for (int64_t f = csv->first_own; f < csv->end_own && status == GS_OK; f++) {
        status = find_columns(table, f, &job->error);
        dates[f] = -1;
        for (int i = 0; i < table->field_count; i++)
            if (table->fields[i].kind == GS_FIELD_TIME)
                dates[f] = table->columns[f * table->field_count + i];
    }
    GS_TRY(gs_job_agree(job, status));
    return gs_csv_settle_dates(job, csv, dates);
}

static gs_status open_table(gs_job *job, gs_pool *pool, const gs_input_options *options,
                            const char *path, const gs_field *fields, int field_count,
                            side_table *table) {
    gs_listed_file *files;
    int64_t file_count;
    GS_TRY(gs_list_files(job, pool, &path, 1, NULL, &files, &file_count));
    gs_text expected = {.pool = pool};
    for (int i = 0; i < field_count; i++)
        gs_text_add(&expected, "%s|", fields[i].names);
    *table = (side_table){.fields = fields,
                          .field_count = field_count,
                          .columns = GS_NEW(pool, int64_t, file_count * field_count)};
    gs_input_options *own = gs_copy(pool, options, 1, sizeof *options);
    GS_TRY(gs_drop_encoding_for_utf8(job, path, &own->encoding));
    GS_TRY(gs_csv_open(job, pool, own, files, file_count, expected.bytes, &table->csv));
    return prepare(job, table);
}

gs_status gs_side_table_read(gs_job *job, const gs_input_options *options, const char *path,
                             const gs_field *fields, int field_count, gs_row_visitor visit,
                             void *self) {
    GS_SCRATCH(scratch);
    GS_TIMED(job, GS_PHASE_READ);
    side_table table;
    GS_TRY(open_table(job, scratch, options, path, fields, field_count, &table));
    GS_TRY(gs_job_agree(job, visit_rows(&table, visit, self, &job->error)));
    gs_csv_note_utc(job, table.csv, path);
    return GS_OK;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

gs_status gs_side_table_columns(gs_job *job, gs_pool *pool, const gs_input_options *options,
                                const char *path, const gs_field *id, const char ***names,
                                int64_t *count) {
    GS_SCRATCH(scratch);
    side_table table;
    GS_TRY(open_table(job, scratch, options, path, id, 1, &table));
    GS_TRY(gs_job_agree(job, find_columns(&table, 0, &job->error)));
    const gs_header *header = &table.csv->files[0].header;
    *names = GS_NEW(pool, const char *, header->count);
    *count = 0;
    for (int64_t i = 0; i < header->count; i++)
        if (i != table.columns[0] && *header->columns[i].name)
            (*names)[(*count)++] = gs_format(pool, "%s", header->columns[i].name);
    qsort(*names, (size_t)*count, sizeof **names, by_name);
    return GS_OK;
}
