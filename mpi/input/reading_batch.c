#include "input/reading_batch.h"

#include "base/numeric.h"
#include "base/random.h"
#include "readings/registers.h"

enum { BATCH_READINGS = 1 << 14, METER_SLOTS = 1 << 19, TIME_SLOTS = 1 << 17 };

typedef struct {
    uint64_t text_hash;
    uint32_t time;
    int16_t offset;
} known_time;

// Rows repeat their meters and times, so each is parsed only if its text is not in a cache. The
// caches have a fixed size and two slots for a hash: a miss costs time, and nothing else.
struct gs_batch_reader {
    gs_pool *pool;
    const gs_meter_files *input;
    gs_batch batch;
    int64_t capacity, origin_capacity;
    uint64_t *known_meters; // hashes of the ID, label and area
    known_time *known_times;
    uint32_t *times;
    int64_t time_count, time_capacity;
    int64_t wide_file; // the last one whose times were noted
    gs_text joined;    // a date and a time of day
};

gs_batch_reader *gs_batch_reader_create(gs_pool *pool, const gs_meter_files *input) {
    gs_batch_reader *reader = GS_NEW(pool, gs_batch_reader, 1);
    *reader = (gs_batch_reader){.pool = pool,
                                .input = input,
                                .batch.meters = GS_NEW(pool, gs_meter, BATCH_READINGS),
                                .known_meters = GS_NEW(pool, uint64_t, METER_SLOTS),
                                .known_times = GS_NEW(pool, known_time, TIME_SLOTS),
                                .times = GS_NEW(pool, uint32_t, 0),
                                .wide_file = -1,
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

static uint64_t hash_cell(const gs_csv *csv, int64_t column, uint64_t seed) {
    if (column < 0)
        return seed;
    return gs_draw(seed, gs_hash(csv->row.cells[column].text, csv->row.cells[column].size, 0));
}

static gs_status read_meter(gs_batch_reader *reader, const int64_t *column, uint64_t *key,
                            gs_error *error) {
    const gs_csv *csv = reader->input->csv;
    const gs_cell id = gs_cell_unguarded(csv->row.cells[column[GS_ROLE_ID]]);
    *key = gs_hash(id.text, (size_t)id.size, 0);
    const uint64_t facts =
        hash_cell(csv, column[GS_ROLE_AREA], hash_cell(csv, column[GS_ROLE_LABEL], *key));
    uint64_t *known = &reader->known_meters[facts % (METER_SLOTS / 2) * 2];
    if ((known[0] == facts) | (known[1] == facts))
        return GS_OK;
    known[1] = known[0];
    known[0] = facts;
    return gs_row_meter(reader->input, &reader->batch.meters[reader->batch.meter_count++], error);
}

static gs_cell time_text(gs_batch_reader *reader, const int64_t *column) {
    const gs_cell *cells = reader->input->csv->row.cells, date = cells[column[GS_ROLE_TIME]];
    if (column[GS_ROLE_CLOCK] < 0)
        return date;
    const gs_cell clock = cells[column[GS_ROLE_CLOCK]];
    reader->joined.size = 0;
    gs_text_add(&reader->joined, "%.*s %.*s", (int)date.size, date.text, (int)clock.size,
                clock.text);
    return gs_cell_trim((gs_cell){reader->joined.bytes, reader->joined.size});
}

static gs_status read_time(gs_batch_reader *reader, const int64_t *column, gs_reading *reading,
                           gs_error *error) {
    gs_csv *csv = reader->input->csv;
    const uint64_t orders = csv->files[csv->current].date_orders;
    const uint64_t hash =
        hash_cell(csv, column[GS_ROLE_CLOCK], hash_cell(csv, column[GS_ROLE_TIME], orders));
    known_time *known = &reader->known_times[hash % (TIME_SLOTS / 2) * 2];
    if ((known[0].text_hash != hash) & (known[1].text_hash != hash)) {
        gs_moment moment;
        GS_TRY(gs_csv_time(csv, column[GS_ROLE_TIME], time_text(reader, column), &moment, error));
        known[1] = known[0];
        known[0] = (known_time){hash, (uint32_t)moment.time, (int16_t)moment.offset_minutes};
        note_time(reader, known->time);
    }
    known += known->text_hash != hash;
    *reading = (gs_reading){NAN, known->time, known->offset};
    return GS_OK;
}

// The row's own figure stands, unless it is missing or the register fell.
static gs_status read_registers(gs_csv *csv, const int64_t *column, double *use, gs_error *error) {
    double before, after;
    GS_TRY(gs_csv_number(csv, column[GS_ROLE_PREVIOUS_REGISTER], &before, error));
    GS_TRY(gs_csv_number(csv, column[GS_ROLE_REGISTER], &after, error));
    if (isnan(*use) || (after < before && *use < 0))
        *use = gs_register_use(before, after, INFINITY);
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

static gs_status read_long_row(gs_batch_reader *reader, const gs_layout *layout, gs_error *error) {
    gs_csv *csv = reader->input->csv;
    const int64_t *column = layout->column;
    reader->batch.origins[reader->batch.count] = gs_csv_origin(csv);
    gs_keyed_reading *row = &reader->batch.readings[reader->batch.count++];
    GS_TRY(read_meter(reader, column, &row->key, error));
    GS_TRY(read_time(reader, column, &row->reading, error));
    const int64_t value = column[layout->cumulative ? GS_ROLE_REGISTER : GS_ROLE_VALUE];
    if (value >= 0)
        GS_TRY(gs_csv_number(csv, value, &row->reading.value, error));
    if (column[GS_ROLE_PREVIOUS_REGISTER] >= 0)
        GS_TRY(read_registers(csv, column, &row->reading.value, error));
    return column[GS_ROLE_COUNT] < 0 ? GS_OK
                                     : read_count(csv, column[GS_ROLE_COUNT], &row->reading, error);
}

static void reserve(gs_batch_reader *reader, int64_t count) {
    gs_batch *batch = &reader->batch;
    batch->readings = gs_reserve(reader->pool, batch->readings, &reader->capacity, count,
                                 sizeof *batch->readings);
    batch->origins = gs_reserve(reader->pool, batch->origins, &reader->origin_capacity, count,
                                sizeof *batch->origins);
}

static gs_status read_wide_row(gs_batch_reader *reader, const gs_meter_file *file,
                               gs_error *error) {
    const gs_csv *csv = reader->input->csv;
    gs_batch *batch = &reader->batch;
    const int64_t count = file->layout.value_count;
    for (int64_t i = 0; i < count && reader->wide_file != csv->current; i++)
        note_time(reader, file->times[i].time);
    reader->wide_file = csv->current;
    gs_meter *meter = &batch->meters[batch->meter_count++];
    GS_TRY(gs_row_meter(reader->input, meter, error));
    GS_TRY(gs_row_values(reader->input, file->times, error));
    reserve(reader, batch->count + count);
    for (int64_t i = 0; i < count; i++, batch->count++) {
        batch->readings[batch->count] = (gs_keyed_reading){meter->key, file->times[i]};
        batch->origins[batch->count] = meter->origin;
    }
    return GS_OK;
}

gs_status gs_batch_read(gs_batch_reader *reader, gs_batch *batch, gs_error *error) {
    gs_csv *csv = reader->input->csv;
    reserve(reader, BATCH_READINGS);
    reader->batch.count = reader->batch.meter_count = 0;
    bool found = true;
    while (reader->batch.count < BATCH_READINGS) {
        GS_TRY(gs_csv_next(csv, &found, error));
        if (!found)
            break;
        const gs_meter_file *file = &reader->input->files[csv->current];
        GS_TRY(file->times ? read_wide_row(reader, file, error)
                           : read_long_row(reader, &file->layout, error));
    }
    *batch = reader->batch;
    batch->last = !found;
    return GS_OK;
}
