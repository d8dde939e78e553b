#include "input/reading_batch.h"

#include "base/numeric.h"
#include "readings/registers.h"
#include "text/cell_cache.h"

enum { BATCH_READINGS = 1 << 13 };

// Rows repeat their meters and times, so each is parsed only the first time that its text is seen.
struct gs_batch_reader {
    gs_pool *pool;
    const gs_meter_files *input;
    gs_batch batch;
    int64_t capacity, origin_capacity;
    gs_cell_cache known_meters; // from the ID, label and area to the key
    gs_cell_cache known_times;  // to the time, with the offset above it
    uint32_t *times;
    int64_t time_count, time_capacity;
    int64_t wide_file; // the last one whose times were noted
    double *values;    // of a row that has many
    int64_t value_capacity;
    gs_clocks *clocks;
    gs_text joined; // a date and a time of day
};

gs_batch_reader *gs_batch_reader_create(gs_pool *pool, const gs_meter_files *input) {
    gs_batch_reader *reader = GS_NEW(pool, gs_batch_reader, 1);
    *reader =
        (gs_batch_reader){.pool = pool,
                          .input = input,
                          .batch.meters = GS_NEW(pool, gs_meter, BATCH_READINGS + GS_RUN_ROWS),
                          .known_meters = gs_cell_cache_create(pool),
                          .known_times = gs_cell_cache_create(pool),
                          .times = GS_NEW(pool, uint32_t, 0),
                          .wide_file = -1,
                          .clocks = GS_NEW(pool, gs_clocks, 1),
                          .joined.pool = pool};
    return reader;
}

static void note_time(gs_batch_reader *reader, uint32_t time) {
    if (reader->time_count == reader->time_capacity) {
        reader->time_count = gs_distinct_times(reader->times, reader->time_count);
        reader->times = gs_reserve(reader->pool, reader->times, &reader->time_capacity,
                                   2 * reader->time_count + 1024, sizeof time);
    }
    reader->times[reader->time_count++] = time;
}

const uint32_t *gs_batch_times(gs_batch_reader *reader, int64_t *count) {
    *count = reader->time_count = gs_distinct_times(reader->times, reader->time_count);
    return reader->times;
}

gs_clocks *gs_batch_clocks(gs_batch_reader *reader) {
    return reader->clocks;
}

// The tags of some rows' meters and times.
static void tag_rows(const gs_batch_reader *reader, const gs_cell *cells, int64_t stride,
                     int64_t count, uint64_t *meter_tags, uint64_t *time_tags) {
    static const gs_role roles[] = {GS_ROLE_ID, GS_ROLE_LABEL, GS_ROLE_AREA, GS_ROLE_TIME,
                                    GS_ROLE_CLOCK};
    const gs_csv *csv = reader->input->csv;
    const gs_layout *layout = &reader->input->files[csv->current].layout;
    const int64_t *column = layout->column;
    // The same texts mean something else in a file with other columns or another order of dates.
    const uint64_t with_area = column[GS_ROLE_AREA] >= 0,
                   orders = csv->files[csv->current].date_orders;
    for (int64_t i = 0; i < count; i++) {
        meter_tags[i] = with_area;
        time_tags[i] =
            orders | (uint64_t)layout->value_count << 32 | (uint64_t)layout->first_time << 8;
    }
    for (const gs_role *role = roles; role < roles + GS_COUNT(roles); role++)
        if (column[*role] >= 0)
            gs_tag_cells(cells + column[*role], stride, count,
                         *role == GS_ROLE_TIME || *role == GS_ROLE_CLOCK ? time_tags : meter_tags);
}

static gs_reading reading_at(uint64_t packed_time, double value) {
    return (gs_reading){value, (uint32_t)packed_time, (int16_t)(packed_time >> 32)};
}

static gs_status read_meter(gs_batch_reader *reader, uint64_t tag, uint64_t *key, gs_error *error) {
    if (gs_cell_cache_get(reader->known_meters, tag, key))
        return GS_OK;
    gs_meter *meter = &reader->batch.meters[reader->batch.meter_count++];
    GS_TRY(gs_row_meter(reader->input, meter, error));
    gs_cell_cache_put(reader->known_meters, tag, *key = meter->key);
    return GS_OK;
}

static gs_cell time_text(gs_batch_reader *reader, const int64_t *column) {
    const gs_cell *cells = reader->input->csv->row.cells, date = cells[column[GS_ROLE_TIME]];
    if (column[GS_ROLE_CLOCK] < 0)
        return date;
    const gs_cell clock = cells[column[GS_ROLE_CLOCK]];
    reader->joined.size = 0;
    const bool bare_hour = clock.size == 1 || clock.size == 2;
    gs_text_add(&reader->joined, "%.*s %.*s%s", (int)date.size, date.text, (int)clock.size,
                clock.text, bare_hour ? ":00" : "");
    return gs_cell_trim((gs_cell){reader->joined.bytes, reader->joined.size});
}

// Seconds from the time of a row to that of its i-th reading.
static uint32_t time_into_row(const gs_layout *layout, int64_t i) {
    return layout->kind == GS_DAYS ? layout->first_time + i * GS_DAY / layout->value_count : 0;
}

static gs_status read_time(gs_batch_reader *reader, const gs_layout *layout, uint64_t tag,
                           gs_reading *reading, gs_error *error) {
    gs_csv *csv = reader->input->csv;
    const int64_t *column = layout->column;
    uint64_t packed;
    if (!gs_cell_cache_get(reader->known_times, tag, &packed)) {
        gs_moment moment;
        GS_TRY(gs_csv_time(csv, column[GS_ROLE_TIME], time_text(reader, column), &moment, error));
        packed = (uint64_t)moment.offset_minutes << 32 | (uint64_t)moment.time;
        gs_cell_cache_put(reader->known_times, tag, packed);
        gs_clocks_note(reader->clocks, &moment);
        for (int64_t i = 0; i < gs_max(1, layout->value_count); i++)
            note_time(reader, (uint32_t)moment.time + time_into_row(layout, i));
    }
    *reading = reading_at(packed, NAN);
    return GS_OK;
}

// The row's own figure stands, unless it is missing or the register fell.
static gs_status read_registers(gs_csv *csv, const int64_t *column, double *use, gs_error *error) {
    double before, after;
    GS_TRY(gs_csv_number(csv, column[GS_ROLE_PREVIOUS_REGISTER], &before, error));
    GS_TRY(gs_csv_number(csv, column[GS_ROLE_REGISTER], &after, error));
    // One row shows nothing of the meter's usual use, so only a small one passes for a rollover.
    if (isnan(*use) || (after < before && *use < 0))
        *use = gs_register_use(before, after, before / 100);
    return GS_OK;
}

static gs_status read_count(gs_csv *csv, int64_t column, gs_reading *reading, gs_error *error) {
    double count;
    GS_TRY(gs_csv_number(csv, column, &count, error));
    if (isnan(count))
        return GS_OK;
    if (count < 0 || count >= UINT16_MAX || count != floor(count))
        return gs_csv_refuse(csv, column, "is not a count of readings", error);
    reading->count = (uint16_t)(count + 1);
    return GS_OK;
}

static int64_t value_column(const gs_layout *layout) {
    return layout->column[layout->cumulative ? GS_ROLE_REGISTER : GS_ROLE_VALUE];
}

static gs_status read_meter_and_time(gs_batch_reader *reader, const gs_layout *layout,
                                     gs_keyed_reading *row, gs_error *error) {
    uint64_t meter_tag, time_tag;
    tag_rows(reader, reader->input->csv->row.cells, 0, 1, &meter_tag, &time_tag);
    GS_TRY(read_meter(reader, meter_tag, &row->key, error));
    return read_time(reader, layout, time_tag, &row->reading, error);
}

static gs_status read_long_row(gs_batch_reader *reader, const gs_layout *layout, gs_error *error) {
    gs_csv *csv = reader->input->csv;
    const int64_t *column = layout->column;
    reader->batch.origins[reader->batch.count] = gs_csv_origin(csv);
    gs_keyed_reading *row = &reader->batch.readings[reader->batch.count++];
    GS_TRY(read_meter_and_time(reader, layout, row, error));
    if (value_column(layout) >= 0)
        GS_TRY(gs_csv_number(csv, value_column(layout), &row->reading.value, error));
    if (column[GS_ROLE_PREVIOUS_REGISTER] >= 0)
        GS_TRY(read_registers(csv, column, &row->reading.value, error));
    return column[GS_ROLE_COUNT] < 0 ? GS_OK
                                     : read_count(csv, column[GS_ROLE_COUNT], &row->reading, error);
}

// What the rows of a run hold, found a column at a time.
typedef struct {
    gs_csv_run rows;
    int64_t count; // of the rows before the first bad number
    uint64_t meter_tags[GS_RUN_ROWS], time_tags[GS_RUN_ROWS];
    double values[GS_RUN_ROWS];
} run;

static void look_ahead(gs_batch_reader *reader, int64_t value, run *ahead) {
    gs_csv *csv = reader->input->csv;
    gs_csv_peek(csv, &ahead->rows);
    const int64_t count = ahead->rows.count, stride = ahead->rows.stride;
    tag_rows(reader, ahead->rows.cells, stride, count, ahead->meter_tags, ahead->time_tags);
    int64_t value_cells[GS_RUN_ROWS];
    for (int64_t i = 0; i < count; i++) {
        gs_cell_cache_prefetch(reader->known_meters, ahead->meter_tags[i]);
        gs_cell_cache_prefetch(reader->known_times, ahead->time_tags[i]);
        value_cells[i] = i * stride + value;
    }
    ahead->count = gs_parse_numbers(ahead->rows.cells, value_cells, count,
                                    csv->files[csv->current].header.decimal, ahead->values);
}

// Takes rows from `first` on while their meters and times are known. Returns where it stopped.
static int64_t take_known_rows(gs_batch_reader *reader, const run *ahead, int64_t first) {
    const gs_cell_cache meters = reader->known_meters, times = reader->known_times;
    const uint64_t file = (uint64_t)reader->input->csv->current << GS_OFFSET_BITS;
    gs_keyed_reading *reading = reader->batch.readings + reader->batch.count;
    uint64_t *origin = reader->batch.origins + reader->batch.count, key, time;
    int64_t i = first;
    for (; i < ahead->count && gs_cell_cache_get(meters, ahead->meter_tags[i], &key) &&
           gs_cell_cache_get(times, ahead->time_tags[i], &time);
         i++) {
        *reading++ = (gs_keyed_reading){key, reading_at(time, ahead->values[i])};
        *origin++ = file | (uint64_t)ahead->rows.offsets[i];
    }
    reader->batch.count += i - first;
    gs_csv_skip_to(reader->input->csv, ahead->rows.offsets[i]);
    return i;
}

static void reserve(gs_batch_reader *reader, int64_t count) {
    gs_batch *batch = &reader->batch;
    batch->readings = gs_reserve(reader->pool, batch->readings, &reader->capacity, count,
                                 sizeof *batch->readings);
    batch->origins = gs_reserve(reader->pool, batch->origins, &reader->origin_capacity, count,
                                sizeof *batch->origins);
}

// Parses the row's values, and adds a reading for each, which the caller fills in.
static gs_status add_values(gs_batch_reader *reader, int64_t count, gs_keyed_reading **added,
                            gs_error *error) {
    gs_batch *batch = &reader->batch;
    reader->values =
        gs_reserve(reader->pool, reader->values, &reader->value_capacity, count, sizeof(double));
    GS_TRY(gs_row_values(reader->input, reader->values, error));
    reserve(reader, batch->count + count);
    *added = batch->readings + batch->count;
    for (int64_t i = 0; i < count; i++)
        batch->origins[batch->count++] = gs_csv_origin(reader->input->csv);
    return GS_OK;
}

static gs_status read_wide_row(gs_batch_reader *reader, const gs_meter_file *file,
                               gs_error *error) {
    const int64_t count = file->layout.value_count, current = reader->input->csv->current;
    for (int64_t i = 0; i < count && reader->wide_file != current; i++)
        note_time(reader, file->times[i].time);
    reader->wide_file = current;
    gs_meter *meter = &reader->batch.meters[reader->batch.meter_count++];
    GS_TRY(gs_row_meter(reader->input, meter, error));
    gs_keyed_reading *added;
    GS_TRY(add_values(reader, count, &added, error));
    for (int64_t i = 0; i < count; i++) {
        added[i] = (gs_keyed_reading){meter->key, file->times[i]};
        added[i].reading.value = reader->values[i];
    }
    return GS_OK;
}

static gs_status read_day_row(gs_batch_reader *reader, const gs_layout *layout, gs_error *error) {
    gs_keyed_reading day, *added;
    GS_TRY(read_meter_and_time(reader, layout, &day, error));
    GS_TRY(add_values(reader, layout->value_count, &added, error));
    for (int64_t i = 0; i < layout->value_count; i++)
        added[i] = (gs_keyed_reading){
            day.key, {reader->values[i], day.reading.time + time_into_row(layout, i)}};
    return GS_OK;
}

static gs_status read_row(gs_batch_reader *reader, gs_error *error) {
    gs_csv *csv = reader->input->csv;
    bool found;
    GS_TRY(gs_csv_next(csv, &found, error));
    if ((reader->batch.last = !found))
        return GS_OK;
    const gs_meter_file *file = &reader->input->files[csv->current];
    if (file->layout.kind == GS_DAYS)
        return read_day_row(reader, &file->layout, error);
    return file->times ? read_wide_row(reader, file, error)
                       : read_long_row(reader, &file->layout, error);
}

// A short cut through long files with one number on a row. Whatever is new or unusual goes through
// read_row, which therefore decides what every row means.
static gs_status read_run(gs_batch_reader *reader, gs_error *error) {
    const gs_csv *csv = reader->input->csv;
    const int64_t file = csv->current;
    const gs_layout *layout = &reader->input->files[file].layout;
    if (layout->kind != GS_LONG || layout->column[GS_ROLE_COUNT] >= 0 ||
        layout->column[GS_ROLE_PREVIOUS_REGISTER] >= 0)
        return GS_OK;
    run ahead;
    look_ahead(reader, value_column(layout), &ahead);
    for (int64_t i = 0; (i = take_known_rows(reader, &ahead, i)) < ahead.count; i++) {
        GS_TRY(read_row(reader, error));
        if (csv->current != file || csv->offset != ahead.rows.offsets[i])
            break;
    }
    return GS_OK;
}

gs_status gs_batch_read(gs_batch_reader *reader, gs_batch *batch, gs_error *error) {
    reserve(reader, BATCH_READINGS + GS_RUN_ROWS);
    reader->batch.count = reader->batch.meter_count = 0;
    do {
        GS_TRY(read_row(reader, error));
        if (!reader->batch.last)
            GS_TRY(read_run(reader, error));
    } while (!reader->batch.last && reader->batch.count < BATCH_READINGS);
    *batch = reader->batch;
    return GS_OK;
}
