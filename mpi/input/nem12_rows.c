// Decodes the records of NEM12. A meter's channels of consumption are summed, and the others are
// left out, unless --where chooses by suffix. Intervals of null quality are missing.
#include "mpi/input/reading_batch.h"

#include "src/schema/nem12.h"

struct gs_nem12_reader {
    int64_t file;
    gs_nem12_record record;
    // Of the channel.
    gs_row_verdict verdict;
    gs_meter meter;
    uint32_t form;
    // The day that waits for its 400 records.
    int64_t waiting, day;
    uint64_t origin;
    double values[GS_NEM12_MOST_VALUES];
};

gs_nem12_reader *gs_nem12_reader_create(gs_pool *pool) {
    return GS_NEW(pool, gs_nem12_reader, 1);
}

void gs_batch_finish_nem12_day(gs_batch *batch) {
    gs_nem12_reader *reader = batch->nem12;
    const int64_t count = reader->waiting;
    if (!count)
        return;
    gs_reading *readings = batch->readings + batch->count;
    for (int64_t i = 0, seconds = GS_DAY / count; i < count; i++)
        readings[i] =
            (gs_reading){reader->values[i], (uint32_t)(reader->day + i * seconds), reader->form};
    gs_note_times_once(&batch->known, gs_draw((uint64_t)reader->day << 16, (uint64_t)count),
                       readings, count);
    gs_batch_take(batch, gs_known_meter(&batch->known, &reader->meter), count);
    batch->origin = reader->origin;
    reader->waiting = 0;
}

static gs_row_verdict judge_channel(const gs_meter_files *input, const gs_nem12_record *record) {
    const gs_layout *layout = &gs_current_file(input)->layout;
    const gs_cell *cells = input->csv->row.cells;
    bool by_suffix = false, kept = true, missing = false;
    for (const gs_row_filter *filter = layout->filters;
         filter < layout->filters + layout->filter_count; filter++) {
        if (filter->column == GS_NEM12_QUALITY)
            continue;
        const bool holds = gs_filter_holds(filter, cells[filter->column]);
        by_suffix |= filter->column == GS_NEM12_SUFFIX && !filter->marks_missing;
        kept &= holds || filter->marks_missing;
        missing |= holds && filter->marks_missing;
    }
    if (kept && (by_suffix || record->is_consumption))
        return missing ? GS_ROW_MISSING : GS_ROW_KEPT;
    gs_note_left_out(input->unused, "suffix", cells[GS_NEM12_SUFFIX]);
    return GS_ROW_LEFT_OUT;
}

static gs_status start_channel(gs_batch *batch, gs_error *error) {
    gs_meter_files *input = batch->known.input;
    gs_nem12_reader *reader = batch->nem12;
    if ((reader->verdict = judge_channel(input, &reader->record)) == GS_ROW_LEFT_OUT)
        return GS_OK;
    if (!reader->record.unit)
        return gs_csv_refuse(input->csv, GS_NEM12_UNIT,
                             "is no unit of active energy; choose channels with --where suffix=E1",
                             error);
    gs_form form = gs_current_file(input)->form;
    form.seconds = (uint32_t)(GS_DAY / reader->record.values);
    form.unit = (uint8_t)reader->record.unit;
    form.stamps = GS_START_STAMPS;
    form.channel = reader->record.channel;
    reader->form = gs_forms_add(&input->forms, &form);
    return gs_row_meter(input, &reader->meter, error);
}

// V says that the 400 records give the quality.
static bool is_missing(const gs_layout *layout, gs_cell quality) {
    bool missing = gs_cell_among(quality, "N") >= 0;
    for (const gs_row_filter *filter = layout->filters;
         filter < layout->filters + layout->filter_count; filter++)
        missing |= filter->column == GS_NEM12_QUALITY && gs_cell_among(quality, "V") < 0 &&
                   gs_filter_holds(filter, quality) == filter->marks_missing;
    return missing;
}

static gs_status start_day(gs_batch *batch, gs_error *error) {
    gs_csv *csv = batch->known.input->csv;
    gs_nem12_reader *reader = batch->nem12;
    const gs_cell *cells = csv->row.cells;
    const int64_t count = reader->record.values;
    const int64_t good = gs_parse_numbers(cells + GS_NEM12_FIRST_VALUE, 1, count,
                                          (gs_decimal_mark){'.', csv->row.separator == ','},
                                          csv->row.simd, reader->values);
    gs_moment day;
    const bool dated =
        gs_parse_time(cells[GS_NEM12_DATE], GS_YMD, &day) == GS_PARSED && !day.has_clock;
    if (!dated || good < count)
        return GS_FAIL(
            error, "%s: '%s' is not a %s", gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)),
            gs_cell_excerpt(csv->pool, cells[dated ? GS_NEM12_FIRST_VALUE + good : GS_NEM12_DATE]),
            dated ? "number" : "date such as 20140131");
    reader->day = day.time;
    reader->waiting = count;
    reader->origin = gs_csv_origin(csv);
    return GS_OK;
}

gs_status gs_batch_add_nem12_row(gs_batch *batch, gs_error *error) {
    const gs_meter_files *input = batch->known.input;
    gs_csv *csv = input->csv;
    gs_nem12_reader *reader = batch->nem12;
    gs_nem12_record *record = &reader->record;
    if (reader->file != csv->current)
        *record = (gs_nem12_record){0};
    reader->file = csv->current;
    const char *complaint = gs_nem12_read(&csv->row, record);
    if (complaint)
        return GS_FAIL(error, "%s: %s", gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)),
                       complaint);
    if (record->kind != GS_NEM12_PART)
        gs_batch_finish_nem12_day(batch);
    if (record->kind == GS_NEM12_CHANNEL)
        return start_channel(batch, error);
    if (record->kind == GS_NEM12_OTHER || reader->verdict == GS_ROW_LEFT_OUT) {
        input->repairs->count[GS_ROWS_LEFT_OUT] += record->kind == GS_NEM12_DAY;
        return GS_OK;
    }
    if (record->kind == GS_NEM12_DAY)
        GS_TRY(start_day(batch, error));
    if (reader->verdict == GS_ROW_MISSING ||
        is_missing(&gs_current_file(input)->layout, record->quality))
        for (int64_t i = record->first; i < record->end; i++) {
            input->repairs->count[GS_MARKED_MISSING] += reader->values[i] != GS_VOID;
            reader->values[i] = GS_VOID;
        }
    return GS_OK;
}
