#include "mpi/input/reading_batch.h"

#include "src/base/numeric.h"
#include "src/readings/registers.h"

enum { BATCH_READINGS = 1 << 13, MANY_KEYS = 1 << 12 };

// The numbers that a row of a long file may have.
typedef enum { VALUE, BEFORE, AFTER, COUNT, NUMBERS } number_kind;

// Rows of a long file, parsed a column at a time.
typedef struct {
    gs_csv_run rows; // cut short before the first bad number
    uint64_t meter_tags[GS_RUN_ROWS], time_tags[GS_RUN_ROWS];
    double numbers[NUMBERS][GS_RUN_ROWS];
} run;

gs_batch *gs_batch_create(gs_pool *pool, const gs_meter_files *input) {
    int64_t widest = 0;
    for (int64_t f = 0; f < input->csv->file_count; f++)
        widest = gs_max(widest, input->files[f].layout.value_count);
    const int64_t capacity = BATCH_READINGS + GS_RUN_ROWS + widest;
    gs_batch *batch = GS_NEW(pool, gs_batch, 1);
    *batch = (gs_batch){.readings = GS_NEW(pool, gs_reading, capacity),
                        .meters = GS_NEW(pool, uint32_t, capacity),
                        .known = gs_known_cells_create(pool, input),
                        .wide_file = -1,
                        .values = GS_NEW(pool, double, widest)};
    return batch;
}

static void add_reading(gs_batch *batch, uint64_t meter, gs_reading reading) {
    batch->meters[batch->count] = (uint32_t)meter;
    batch->readings[batch->count++] = reading;
}

// Or -1.
static int64_t column_of(const gs_layout *layout, number_kind kind) {
    static const gs_role roles[] = {GS_ROLE_VALUE, GS_ROLE_PREVIOUS_REGISTER, GS_ROLE_REGISTER,
                                    GS_ROLE_COUNT};
    if (layout->cumulative && kind != COUNT)
        return kind == VALUE ? layout->column[GS_ROLE_REGISTER] : -1;
    return layout->column[roles[kind]];
}

static bool is_count(double count) {
    return isnan(count) || (count >= 0 && count < UINT16_MAX && count == (uint16_t)count);
}

static uint16_t count_plus_one(double count) {
    return isnan(count) ? 0 : (uint16_t)(count + 1);
}

static gs_status read_long_row(gs_batch *batch, const gs_layout *layout, gs_error *error) {
    gs_csv *csv = batch->known.input->csv;
    uint64_t meter, time;
    GS_TRY(gs_meter_and_time(&batch->known, &meter, &time, error));
    double numbers[NUMBERS] = {NAN, NAN, NAN, NAN};
    for (number_kind kind = VALUE; kind < NUMBERS; kind++)
        if (column_of(layout, kind) >= 0)
            GS_TRY(gs_csv_number(csv, column_of(layout, kind), &numbers[kind], error));
    if (!is_count(numbers[COUNT]))
        return gs_csv_refuse(csv, column_of(layout, COUNT), "is not a count of readings", error);
    gs_reading reading;
    gs_set_reading(&reading, time,
                   gs_use_beside_registers(numbers[VALUE], numbers[BEFORE], numbers[AFTER]));
    reading.count = count_plus_one(numbers[COUNT]);
    add_reading(batch, meter, reading);
    return GS_OK;
}

static gs_status read_wide_row(gs_batch *batch, const gs_meter_file *file, gs_error *error) {
    const int64_t count = file->layout.value_count, current = batch->known.input->csv->current;
    for (int64_t i = 0; i < count && batch->wide_file != current; i++)
        gs_note_time(&batch->known, file->times[i].time);
    batch->wide_file = current;
    uint64_t meter;
    GS_TRY(gs_new_meter(&batch->known, &meter, error));
    GS_TRY(gs_row_values(batch->known.input, batch->values, error));
    for (int64_t i = 0; i < count; i++)
        add_reading(batch, meter,
                    (gs_reading){batch->values[i], file->times[i].time, file->times[i].offset});
    return GS_OK;
}

static gs_status read_day_row(gs_batch *batch, const gs_layout *layout, gs_error *error) {
    uint64_t meter, time;
    gs_reading day;
    GS_TRY(gs_meter_and_time(&batch->known, &meter, &time, error));
    gs_set_reading(&day, time, NAN);
    GS_TRY(gs_row_values(batch->known.input, batch->values, error));
    for (int64_t i = 0; i < layout->value_count; i++)
        add_reading(
            batch, meter,
            (gs_reading){batch->values[i], (uint32_t)(day.time + gs_time_into_row(layout, i))});
    return GS_OK;
}

static gs_status read_row(gs_batch *batch, gs_error *error) {
    const gs_meter_files *input = batch->known.input;
    bool found;
    GS_TRY(gs_csv_next(input->csv, &found, error));
    if ((batch->last = !found))
        return GS_OK;
    const gs_meter_file *file = &input->files[input->csv->current];
    if (file->layout.kind == GS_DAYS)
        return read_day_row(batch, &file->layout, error);
    return file->layout.kind == GS_WIDE ? read_wide_row(batch, file, error)
                                        : read_long_row(batch, &file->layout, error);
}

static void parse_run_numbers(const gs_csv *csv, const gs_layout *layout, run *ahead) {
    gs_even_rows *rows = &ahead->rows.even;
    double(*numbers)[GS_RUN_ROWS] = ahead->numbers;
    for (number_kind kind = VALUE; kind < NUMBERS; kind++)
        if (column_of(layout, kind) >= 0)
            rows->count = gs_parse_numbers(rows->cells + column_of(layout, kind), rows->stride,
                                           rows->count, csv->files[csv->current].header.decimal,
                                           csv->row.simd, numbers[kind]);
    for (int64_t i = 0; i < rows->count && column_of(layout, COUNT) >= 0; i++)
        rows->count = is_count(numbers[COUNT][i]) ? rows->count : i;
    for (int64_t i = 0; i < rows->count && column_of(layout, BEFORE) >= 0; i++)
        numbers[VALUE][i] =
            gs_use_beside_registers(column_of(layout, VALUE) < 0 ? NAN : numbers[VALUE][i],
                                    numbers[BEFORE][i], numbers[AFTER][i]);
}

static void prefetch_keys(const gs_key_map *map, const uint64_t *keys, int64_t count) {
    for (int64_t i = 0; i < count && map->count > MANY_KEYS; i++)
        __builtin_prefetch(gs_key_map_home(map, keys[i]));
}

static void look_ahead(const gs_known_cells *known, const gs_layout *layout, run *ahead) {
    gs_csv_peek(known->input->csv, &ahead->rows);
    const gs_even_rows *rows = &ahead->rows.even;
    gs_tag_rows(known, rows->cells, rows->stride, rows->count, ahead->meter_tags, ahead->time_tags);
    prefetch_keys(&known->meters, ahead->meter_tags, rows->count);
    prefetch_keys(&known->times, ahead->time_tags, rows->count);
    parse_run_numbers(known->input->csv, layout, ahead);
}

// Takes rows from `first` on while their meters and times are known. Returns where it stopped.
static int64_t take_known_rows(gs_batch *batch, const gs_layout *layout, const run *ahead,
                               int64_t first) {
    const gs_key_map meters = batch->known.meters, times = batch->known.times;
    gs_reading *readings = batch->readings + batch->count;
    uint32_t *numbers = batch->meters + batch->count;
    int64_t taken = 0;
    for (uint64_t meter, time, left = (uint64_t)(ahead->rows.even.count - first);
         left-- && gs_key_map_get(&meters, ahead->meter_tags[first + taken], &meter) &&
         gs_key_map_get(&times, ahead->time_tags[first + taken], &time);
         taken++) {
        numbers[taken] = (uint32_t)meter;
        gs_set_reading(&readings[taken], time, ahead->numbers[VALUE][first + taken]);
    }
    for (int64_t i = 0; i < taken && column_of(layout, COUNT) >= 0; i++)
        readings[i].count = count_plus_one(ahead->numbers[COUNT][first + i]);
    batch->count += taken;
    gs_csv_skip_to(batch->known.input->csv, gs_run_offset(&ahead->rows, first + taken));
    return first + taken;
}

// A short cut through long files. Whatever is new or unusual goes through read_row, which therefore
// decides what every row means.
static gs_status read_run(gs_batch *batch, gs_error *error) {
    const gs_csv *csv = batch->known.input->csv;
    const int64_t file = csv->current;
    const gs_layout *layout = &batch->known.input->files[file].layout;
    if (layout->kind != GS_LONG)
        return GS_OK;
    run ahead;
    look_ahead(&batch->known, layout, &ahead);
    for (int64_t i = 0; (i = take_known_rows(batch, layout, &ahead, i)) < ahead.rows.even.count;
         i++) {
        GS_TRY(read_row(batch, error));
        if (csv->current != file || csv->offset != gs_run_offset(&ahead.rows, i))
            break;
    }
    return GS_OK;
}

gs_status gs_batch_read_row(gs_batch *batch, gs_error *error) {
    batch->count = 0;
    gs_known_cells_start_batch(&batch->known);
    return read_row(batch, error);
}

gs_status gs_batch_read(gs_batch *batch, gs_error *error) {
    GS_TRY(gs_batch_read_row(batch, error));
    while (!batch->last && batch->count < BATCH_READINGS) {
        GS_TRY(read_run(batch, error));
        if (!batch->last && batch->count < BATCH_READINGS)
            GS_TRY(read_row(batch, error));
    }
    return GS_OK;
}
