// A short cut through long files. A run of rows is cut into cells at once, and then tagged and
// parsed a column at a time. Rows whose tags are all known need only be looked up. Whatever is new
// or unusual goes through gs_batch_add_row, which therefore decides what every row means.
#include "mpi/input/reading_batch.h"

#include "src/readings/error_codes.h"

enum { MANY_KEYS = 1 << 12 };

typedef struct {
    gs_csv_run rows; // cut short before the first bad number
    bool has_kinds, has_registers;
    uint64_t tags[GS_TAGS][GS_RUN_ROWS];
    double values[GS_RUN_ROWS], before[GS_RUN_ROWS], after[GS_RUN_ROWS];
} run;

static void parse_column(const gs_csv *csv, int64_t column, gs_even_rows *rows, double *numbers) {
    rows->count = gs_parse_numbers(rows->cells + column, rows->stride, rows->count,
                                   csv->files[csv->current].header.decimal, csv->row.simd, numbers);
}

static void parse_numbers(const gs_csv *csv, const gs_layout *layout, run *ahead) {
    gs_even_rows *rows = &ahead->rows.even;
    for (int64_t i = 0; i < rows->count && !layout->value_count; i++)
        ahead->values[i] = NAN;
    if (layout->value_count)
        parse_column(csv, *layout->values, rows, ahead->values);
    for (int64_t c = 1; c < layout->value_count; c++) {
        double addends[GS_RUN_ROWS];
        parse_column(csv, layout->values[c], rows, addends);
        gs_add_columns(ahead->values, addends, rows->count);
    }
    if (!ahead->has_registers)
        return;
    parse_column(csv, layout->column[GS_ROLE_PREVIOUS_REGISTER], rows, ahead->before);
    parse_column(csv, layout->column[GS_ROLE_REGISTER], rows, ahead->after);
}

static void prefetch_keys(const gs_key_map *map, const uint64_t *keys, int64_t count) {
    for (int64_t i = 0; i < count && map->count > MANY_KEYS; i++)
        __builtin_prefetch(gs_key_map_home(map, keys[i]));
}

static void look_ahead(gs_known_cells *known, const gs_layout *layout, run *ahead) {
    gs_csv_peek(known->input->csv, &ahead->rows);
    const gs_even_rows *rows = &ahead->rows.even;
    gs_tag_rows(known, GS_METER_TAG, rows->cells, rows->stride, rows->count,
                ahead->tags[GS_METER_TAG]);
    gs_tag_rows(known, GS_TIME_TAG, rows->cells, rows->stride, rows->count,
                ahead->tags[GS_TIME_TAG]);
    prefetch_keys(&known->meters, ahead->tags[GS_METER_TAG], rows->count);
    prefetch_keys(&known->times, ahead->tags[GS_TIME_TAG], rows->count);
    ahead->has_kinds = known->plans[GS_KIND_TAG].count;
    ahead->has_registers = layout->column[GS_ROLE_REGISTER] >= 0;
    if (ahead->has_kinds)
        gs_tag_rows(known, GS_KIND_TAG, rows->cells, rows->stride, rows->count,
                    ahead->tags[GS_KIND_TAG]);
    parse_numbers(known->input->csv, layout, ahead);
}

// These take rows from `first` on while all is known of them, and return where they stopped.

static int64_t take_plain_rows(gs_batch *batch, const run *ahead, int64_t first) {
    const gs_key_map meters = batch->known.meters, times = batch->known.times;
    gs_reading *readings = batch->readings + batch->count;
    uint32_t *numbers = batch->meters + batch->count;
    int64_t taken = 0;
    for (uint64_t meter, time, left = (uint64_t)(ahead->rows.even.count - first);
         left-- && gs_key_map_get(&meters, ahead->tags[GS_METER_TAG][first + taken], &meter) &&
         gs_key_map_get(&times, ahead->tags[GS_TIME_TAG][first + taken], &time);
         taken++) {
        numbers[taken] = (uint32_t)meter;
        gs_set_reading(&readings[taken], time, ahead->values[first + taken]);
    }
    batch->count += taken;
    return first + taken;
}

static int64_t take_any_rows(gs_batch *batch, const run *ahead, int64_t first) {
    const gs_key_map meters = batch->known.meters, times = batch->known.times,
                     kinds = batch->known.kinds;
    int64_t i = first, left_out = 0;
    for (uint64_t meter, time, kind = GS_ROW_KEPT; i < ahead->rows.even.count; i++) {
        if (ahead->has_kinds && !gs_key_map_get(&kinds, ahead->tags[GS_KIND_TAG][i], &kind))
            break;
        if (kind == GS_ROW_LEFT_OUT) {
            left_out++;
            continue;
        }
        if (!gs_key_map_get(&meters, ahead->tags[GS_METER_TAG][i], &meter) ||
            !gs_key_map_get(&times, ahead->tags[GS_TIME_TAG][i], &time))
            break;
        if (kind == GS_ROW_KEPT && !ahead->has_registers) {
            gs_set_reading(&batch->readings[batch->count], time, ahead->values[i]);
            batch->meters[batch->count++] = (uint32_t)meter;
            continue;
        }
        gs_batch_add_long(batch, meter, time, kind,
                          (gs_row_numbers){ahead->values[i],
                                           ahead->has_registers ? ahead->before[i] : NAN,
                                           ahead->has_registers ? ahead->after[i] : NAN});
    }
    batch->known.input->repairs->count[GS_ROWS_LEFT_OUT] += left_out;
    return i;
}

gs_status gs_batch_add_run(gs_batch *batch, gs_error *error) {
    gs_csv *csv = batch->known.input->csv;
    const int64_t file = csv->current;
    const gs_layout *layout = &gs_current_file(batch->known.input)->layout;
    if (layout->kind != GS_LONG && layout->kind != GS_CER)
        return GS_OK;
    run ahead;
    look_ahead(&batch->known, layout, &ahead);
    for (int64_t i = 0;; i++) {
        i = ahead.has_kinds || ahead.has_registers ? take_any_rows(batch, &ahead, i)
                                                   : take_plain_rows(batch, &ahead, i);
        gs_csv_skip_to(csv, gs_run_offset(&ahead.rows, i));
        if (i == ahead.rows.even.count)
            return GS_OK;
        GS_TRY(gs_batch_add_row(batch, error));
        if (csv->current != file || csv->offset != gs_run_offset(&ahead.rows, i))
            return GS_OK;
    }
}
