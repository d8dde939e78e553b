#include "mpi/input/reading_batch.h"

#include "mpi/input/row_times.h"
#include "src/base/numeric.h"
#include "src/schema/nem12.h"

enum { BATCH_READINGS = 1 << 13 };

gs_batch *gs_batch_create(gs_pool *pool, gs_meter_files *input) {
    int64_t widest = 1;
    for (int64_t f = 0; f < input->csv->file_count; f++)
        widest = gs_max(widest, input->files[f].layout.value_count);
    const int64_t capacity = BATCH_READINGS + GS_RUN_ROWS + GS_NEM12_MOST_VALUES + widest;
    const int64_t meter_columns = input->files[0].layout.kind == GS_METER_COLUMNS ? widest : 0;
    gs_batch *batch = GS_NEW(pool, gs_batch, 1);
    *batch = (gs_batch){.readings = GS_NEW(pool, gs_reading, capacity),
                        .meters = GS_NEW(pool, uint32_t, capacity),
                        .known = gs_known_cells_create(pool, input),
                        .values = GS_NEW(pool, double, widest),
                        .nem12 = gs_nem12_reader_create(pool),
                        .columns_file = -1,
                        .column_meters = GS_NEW(pool, gs_meter, meter_columns),
                        .column_kinds = GS_NEW(pool, gs_known_kind, meter_columns)};
    return batch;
}

void gs_batch_take(gs_batch *batch, uint64_t meter, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        batch->meters[batch->count + i] = (uint32_t)meter;
    batch->count += count;
}

// The cells of a row that is marked as missing may hold anything.
static gs_status read_values(gs_batch *batch, gs_known_kind kind, gs_error *error) {
    const gs_meter_files *input = batch->known.input;
    if (gs_verdict_of(kind) == GS_ROW_KEPT)
        return gs_row_values(input, batch->values, error);
    const gs_layout *layout = &gs_current_file(input)->layout;
    for (int64_t i = 0; i < layout->value_count; i++)
        batch->values[i] =
            i < layout->day.parts || !layout->day.parts ? gs_marked_missing(input) : NAN;
    input->repairs->count[GS_MARKED_MISSING] += layout->value_count / layout->addends;
    return GS_OK;
}

static gs_status add_wide_row(gs_batch *batch, const gs_meter_file *file, gs_known_kind kind,
                              gs_error *error) {
    gs_known_cells *known = &batch->known;
    const int64_t count = file->layout.value_count;
    gs_note_times_once(known, gs_draw(GS_WIDE, (uint64_t)known->input->csv->current), file->times,
                       count);
    uint64_t meter;
    GS_TRY(gs_new_row_meter(known, &meter, error));
    GS_TRY(read_values(batch, kind, error));
    gs_reading *readings = batch->readings + batch->count;
    for (int64_t i = 0; i < count; i++)
        readings[i] = (gs_reading){batch->values[i], file->times[i].time,
                                   gs_form_of_kind(known, file->times[i].form, kind)};
    gs_batch_take(batch, meter, count);
    return GS_OK;
}

// Most cells repeat the one before, and so its verdict.
static void apply_qualities(gs_batch *batch, const gs_layout *layout) {
    const gs_meter_files *input = batch->known.input;
    const gs_qualities *qualities = &layout->qualities;
    gs_cell before = {"", -1};
    bool is_lost = false;
    for (int64_t i = 0; i < qualities->count; i++) {
        const gs_cell cell = input->csv->row.cells[qualities->columns[i]];
        // The 25th hour is blank on all days but one.
        if (i >= layout->day.parts && isnan(batch->values[i]))
            continue;
        const double value = batch->values[i];
        const bool as_before =
            cell.size == before.size && !memcmp(cell.text, before.text, (size_t)cell.size);
        if (qualities->filter.patterns)
            is_lost = as_before ? is_lost : gs_filter_holds(&qualities->filter, cell);
        else if (!as_before || !(fabs(value) > 0 && fabs(batch->values[i - 1]) > 0))
            gs_note_quality(input->unused, qualities->name, cell, value);
        before = cell;
        batch->values[i] = is_lost ? gs_marked_missing(input) : batch->values[i];
        input->repairs->count[GS_MARKED_MISSING] += is_lost;
    }
}

static gs_status add_day_row(gs_batch *batch, gs_known_kind kind, gs_error *error) {
    gs_known_cells *known = &batch->known;
    uint64_t meter, time;
    GS_TRY(gs_known_row_meter(known, &meter, error));
    GS_TRY(gs_known_row_time(known, &time, error));
    GS_TRY(read_values(batch, kind, error));
    if (gs_verdict_of(kind) == GS_ROW_KEPT)
        apply_qualities(batch, &gs_current_file(known->input)->layout);
    gs_reading day, *readings = batch->readings + batch->count;
    gs_set_reading(&day, time, NAN);
    day.form = gs_form_of_kind(known, day.form, kind);
    int64_t count;
    GS_TRY(gs_place_parts_of_day(known->input, day, batch->values, readings, &count, error));
    const uint64_t shape = gs_time_mark(readings->time, &known->input->forms.items[readings->form]);
    gs_note_times_once(known, gs_draw(shape, (uint64_t)count), readings, count);
    gs_batch_take(batch, meter, count);
    return GS_OK;
}

// A meter's ID is the name of its column, which may also give its unit.
static gs_status name_column_meters(gs_batch *batch, const gs_meter_file *file, gs_error *error) {
    gs_meter_files *input = batch->known.input;
    gs_csv *csv = input->csv;
    for (int64_t i = 0; i < file->layout.value_count; i++) {
        const gs_column *column = &csv->files[csv->current].header.columns[file->layout.values[i]];
        if (strlen(column->name) >= GS_ID_BYTES)
            return GS_FAIL(error, "%s: the name '%s' is too long for an ID: the limit is %d bytes",
                           gs_csv_locate_header(csv, csv->current),
                           gs_cell_excerpt(csv->pool, gs_cell_of(column->name)), GS_ID_BYTES - 1);
        batch->column_meters[i] = gs_meter_named(column->name);
        batch->column_meters[i].origin = gs_csv_origin(csv);
        gs_form terms = file->form;
        terms.unit = (uint8_t)gs_unit_of_column(&file->layout, column);
        batch->column_kinds[i] =
            terms.unit == file->form.unit ? 0 : gs_kind_with_terms(&batch->known, &terms);
    }
    batch->columns_file = csv->current;
    return GS_OK;
}

static gs_status add_row_of_meters(gs_batch *batch, const gs_meter_file *file, gs_known_kind kind,
                                   gs_error *error) {
    gs_known_cells *known = &batch->known;
    const gs_csv *csv = known->input->csv;
    if (batch->columns_file != csv->current)
        GS_TRY(name_column_meters(batch, file, error));
    uint64_t time;
    GS_TRY(gs_known_row_time(known, &time, error));
    GS_TRY(read_values(batch, kind, error));
    gs_note_unused_cells(known->input->unused, &csv->files[csv->current].header, &file->layout,
                         csv->row.cells, 0);
    for (int64_t i = 0; i < file->layout.value_count; i++) {
        gs_reading *reading = &batch->readings[batch->count];
        gs_set_reading(reading, time, batch->values[i]);
        reading->form =
            gs_form_of_kind(known, reading->form, kind >> 2 ? kind : batch->column_kinds[i]);
        batch->meters[batch->count++] = (uint32_t)gs_known_meter(known, &batch->column_meters[i]);
    }
    return GS_OK;
}

gs_status gs_batch_add_row(gs_batch *batch, gs_error *error) {
    const gs_meter_files *input = batch->known.input;
    bool found;
    GS_TRY(gs_csv_next(input->csv, &found, error));
    if ((batch->last = !found)) {
        gs_batch_finish_nem12_day(batch);
        return GS_OK;
    }
    const gs_meter_file *file = gs_current_file(input);
    if (file->layout.kind == GS_NEM12)
        return gs_batch_add_nem12_row(batch, error);
    gs_batch_finish_nem12_day(batch);
    batch->origin = gs_csv_origin(input->csv);
    gs_known_kind kind;
    GS_TRY(gs_known_row_kind(&batch->known, &kind, error));
    if (gs_verdict_of(kind) == GS_ROW_LEFT_OUT) {
        input->repairs->count[GS_ROWS_LEFT_OUT]++;
        return GS_OK;
    }
    switch (file->layout.kind) {
    case GS_WIDE:
        return add_wide_row(batch, file, kind, error);
    case GS_DAYS:
        return add_day_row(batch, kind, error);
    case GS_METER_COLUMNS:
        return add_row_of_meters(batch, file, kind, error);
    default:
        return gs_batch_add_long_row(batch, kind, error);
    }
}

static gs_status start_batch(gs_batch *batch, gs_error *error) {
    batch->count = 0;
    batch->last = false;
    gs_known_cells_start_batch(&batch->known);
    return gs_batch_add_row(batch, error);
}

gs_status gs_batch_read_row(gs_batch *batch, gs_error *error) {
    // A small table is quick to empty.
    if (batch->known.meters.count) {
        gs_release(batch->known.meters.entries);
        batch->known.meters = gs_key_map_create(batch->known.meters.pool);
    }
    return start_batch(batch, error);
}

gs_status gs_batch_read(gs_batch *batch, gs_error *error) {
    GS_TRY(start_batch(batch, error));
    while (!batch->last && batch->count < BATCH_READINGS) {
        GS_TRY(gs_batch_add_run(batch, error));
        if (!batch->last && batch->count < BATCH_READINGS)
            GS_TRY(gs_batch_add_row(batch, error));
    }
    return GS_OK;
}
