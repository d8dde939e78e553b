#include "mpi/input/meter_files.h"

#include "src/base/random.h"
#include "src/schema/names.h"

#include <inttypes.h>

static bool is_known(const gs_csv *csv, int64_t file) {
    return file == 0 || (file >= csv->first_own && file < csv->end_own);
}

static gs_status check_like_first(const gs_meter_files *input, int64_t f, gs_error *error) {
    const gs_layout *first = &input->files[0].layout, *layout = &input->files[f].layout;
    const char *difference = NULL;
    if ((first->kind == GS_FEATURES) != (layout->kind == GS_FEATURES))
        difference = "readings with dates";
    else if (first->cumulative != layout->cumulative)
        difference = "cumulative registers";
    else if ((first->column[GS_ROLE_ID] < 0) != (layout->column[GS_ROLE_ID] < 0))
        difference = "meter IDs";
    if (!difference && first->unit != layout->unit)
        return GS_FAIL(
            error,
            "%s: it is in %s, and %s in %s; ingest them apart, and read the outputs together",
            input->csv->files[f].path, gs_units[layout->unit].name, input->csv->files[0].path,
            gs_units[first->unit].name);
    if (!difference)
        return GS_OK;
    return GS_FAIL(error, "%s: only one of this file and %s holds %s, so they are not one data set",
                   input->csv->files[f].path, input->csv->files[0].path, difference);
}

static void name_features(gs_pool *pool, const gs_header *header, gs_meter_file *file) {
    file->features = GS_NEW(pool, const char *, file->layout.value_count);
    for (int64_t i = 0; i < file->layout.value_count; i++)
        file->features[i] = gs_feature_name(pool, header->columns[file->layout.values[i]].name);
}

static int64_t *find_stretches(gs_pool *pool, const gs_layout *layout) {
    int64_t *lengths = GS_NEW(pool, int64_t, layout->value_count);
    for (int64_t i = 0, count = 0; i < layout->value_count; i++) {
        count += i && layout->values[i] != layout->values[i - 1] + 1;
        lengths[count]++;
    }
    return lengths;
}

static gs_status find_layouts(const gs_meter_files *input, int64_t *date_columns, gs_error *error) {
    gs_csv *csv = input->csv;
    for (int64_t f = 0; f < csv->file_count; f++) {
        gs_layout *layout = &input->files[f].layout;
        if (!is_known(csv, f))
            continue;
        if (gs_layout_find(csv->pool, &csv->files[f].header, csv->options, layout, error) != GS_OK)
            return gs_error_within(error, GS_FAILED, gs_csv_locate_header(csv, f));
        GS_TRY(check_like_first(input, f, error));
        if (layout->kind == GS_FEATURES)
            name_features(csv->pool, &csv->files[f].header, &input->files[f]);
        input->files[f].stretches = find_stretches(csv->pool, layout);
        date_columns[f] = layout->column[GS_ROLE_TIME];
    }
    return GS_OK;
}

static gs_status read_header_times(const gs_meter_files *input, gs_error *error) {
    for (int64_t f = 0; f < input->csv->file_count; f++) {
        gs_meter_file *file = &input->files[f];
        if (!is_known(input->csv, f) || file->layout.kind != GS_WIDE)
            continue;
        file->times = GS_NEW(input->csv->pool, gs_reading, file->layout.value_count);
        for (int64_t i = 0; i < file->layout.value_count; i++) {
            gs_moment moment;
            GS_TRY(gs_csv_header_time(input->csv, f, file->layout.values[i], &moment, error));
            file->times[i] =
                (gs_reading){NAN, (uint32_t)moment.time, (int16_t)moment.offset_minutes};
        }
    }
    return GS_OK;
}

// Of the file's times or features, in any order.
static uint64_t hash_of_columns(const gs_meter_files *input, int64_t f) {
    const gs_meter_file *file = &input->files[f];
    uint64_t sum = 0;
    for (int64_t i = 0; i < file->layout.value_count && file->layout.kind != GS_DAYS; i++)
        sum += file->times ? gs_draw(0, file->times[i].time) : gs_hash_text(file->features[i]);
    return sum;
}

static gs_status compare_columns(gs_meter_files *input, gs_error *error) {
    const gs_csv *csv = input->csv;
    const gs_layout *first = &input->files[0].layout;
    const uint64_t columns = hash_of_columns(input, 0);
    input->alike = first->kind == GS_WIDE || first->kind == GS_FEATURES;
    for (int64_t f = csv->first_own; f < csv->end_own; f++) {
        if (hash_of_columns(input, f) == columns)
            continue;
        input->alike = false;
        if (first->kind == GS_FEATURES || first->column[GS_ROLE_ID] < 0)
            return GS_FAIL(error, "%s: its columns differ from those of %s%s", csv->files[f].path,
                           csv->files[0].path,
                           first->kind == GS_FEATURES ? "" : ", and no IDs say how to join them");
    }
    return GS_OK;
}

static void say_what_was_understood(const gs_job *job, const gs_meter_files *input) {
    GS_SCRATCH(scratch);
    const gs_csv_file *first = &input->csv->files[0];
    const int64_t count = input->csv->file_count;
    gs_say(job, "%s%s: %s%s", first->path,
           count > 1 ? gs_format(scratch, " (the first of %" PRId64 " files)", count) : "",
           gs_layout_describe(scratch, &first->header, &input->files[0].layout),
           first->date_orders == GS_MDY   ? "; dates have the month first"
           : first->date_orders == GS_DMY ? "; dates have the day first"
                                          : "");
}

gs_status gs_meter_files_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const gs_listed_file *files, int64_t count, const char *name,
                              gs_meter_files *input) {
    GS_SCRATCH(scratch);
    *input = (gs_meter_files){.files = GS_NEW(pool, gs_meter_file, count),
                              .name = name,
                              .assembler = GS_NEW(pool, gs_assembler, 1)};
    GS_TRY(gs_csv_open(job, pool, options, files, count, gs_layout_names(scratch), &input->csv));
    int64_t *date_columns = GS_NEW(scratch, int64_t, count);
    GS_TRY(gs_job_agree(job, find_layouts(input, date_columns, &job->error)));
    GS_TRY(gs_csv_settle_dates(job, input->csv, date_columns));
    GS_TRY(gs_job_agree(job, read_header_times(input, &job->error)));
    GS_TRY(gs_job_agree(job, compare_columns(input, &job->error)));
    input->alike = !gs_any(job->comm, !input->alike);
    say_what_was_understood(job, input);
    return GS_OK;
}

// A blank cell, or an absent column, gives 0.
static gs_status read_within(gs_csv *csv, int64_t column, double most, double *value,
                             gs_error *error) {
    *value = 0;
    if (column < 0 || gs_cell_is_blank(csv->row.cells[column]))
        return GS_OK;
    GS_TRY(gs_csv_number(csv, column, value, error));
    return *value >= 0 && *value <= most ? GS_OK
                                         : gs_csv_refuse(csv, column, "is out of range", error);
}

static gs_status read_injected_theft(gs_csv *csv, const int64_t *column, gs_meter *meter,
                                     gs_error *error) {
    double attack, onset, stolen = 0;
    GS_TRY(read_within(csv, column[GS_ROLE_ATTACK], 6, &attack, error));
    GS_TRY(read_within(csv, column[GS_ROLE_ONSET], GS_MOST_STEPS, &onset, error));
    if (column[GS_ROLE_STOLEN] >= 0)
        GS_TRY(gs_csv_number(csv, column[GS_ROLE_STOLEN], &stolen, error));
    meter->attack = (int8_t)attack;
    meter->onset = (int32_t)onset;
    meter->stolen_kwh = isnan(stolen) ? 0 : (float)stolen;
    return GS_OK;
}

gs_status gs_row_meter(const gs_meter_files *input, gs_meter *meter, gs_error *error) {
    gs_csv *csv = input->csv;
    const int64_t *column = input->files[csv->current].layout.column;
    gs_cell id = {"", 0};
    if (column[GS_ROLE_ID] >= 0)
        GS_TRY(gs_csv_id(csv, column[GS_ROLE_ID], &id, error));
    char text[GS_ID_BYTES] = {0};
    *meter = gs_meter_named(memcpy(text, id.text, (size_t)id.size));
    meter->origin = gs_csv_origin(csv);
    if (column[GS_ROLE_LABEL] >= 0)
        GS_TRY(gs_csv_label(csv, column[GS_ROLE_LABEL], &meter->label, error));
    if (column[GS_ROLE_AREA] >= 0)
        meter->area = gs_cell_key(csv->row.cells[column[GS_ROLE_AREA]]);
    const uint64_t group =
        column[GS_ROLE_GROUP] < 0 ? 0 : gs_cell_key(csv->row.cells[column[GS_ROLE_GROUP]]);
    meter->group = group ? group : meter->key;
    return read_injected_theft(csv, column, meter, error);
}

gs_status gs_row_values(const gs_meter_files *input, double *values, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_meter_file *file = &input->files[csv->current];
    const int64_t *column = file->layout.values, *end = column + file->layout.value_count;
    for (const int64_t *length = file->stretches; column < end; column += *length++) {
        const int64_t good =
            gs_parse_numbers(csv->row.cells + *column, 1, *length,
                             csv->files[csv->current].header.decimal, csv->row.simd, values);
        if (good < *length)
            return gs_csv_number(csv, column[good], values, error);
        values += good;
    }
    return GS_OK;
}

gs_status gs_meter_files_set_grid(gs_pool *pool, const gs_meter_files *input,
                                  const gs_columns *grid, gs_error *error) {
    const gs_layout *layout = &input->files[0].layout;
    return gs_assembler_create(pool, grid, layout->cumulative, layout->unit, input->assembler,
                               error);
}

gs_source gs_meter_files_source(gs_pool *pool, const gs_meter_files *input, gs_block *buffer) {
    const gs_columns *calendar = &input->assembler->calendar;
    const int64_t rows = gs_block_rows(calendar->steps), values = rows * calendar->steps;
    *buffer = (gs_block){rows, GS_NEW(pool, gs_meter, rows), GS_NEW(pool, float, values)};
    return (gs_source){.calendar = *calendar,
                       .width = calendar->steps,
                       .name = input->name,
                       .locate = gs_csv_locate,
                       .origin_self = input->csv};
}
