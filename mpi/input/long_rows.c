// Decodes the rows of long files.
//
// Most are taken in runs, which are cut into cells at once, and then tagged and parsed a column at
// a time. Rows whose tags are all known need only be looked up. Whatever is new or unusual goes
// through gs_batch_add_row, which therefore decides what every row means.
#include "mpi/input/reading_batch.h"

#include "mpi/csv/csv_cells.h"
#include "src/readings/error_codes.h"
#include "src/readings/registers.h"

enum { MANY_KEYS = 1 << 12 };

typedef struct {
    gs_csv_run rows;    // cut short before the first bad number
    int64_t bad_column; // that holds it
    bool has_kinds, has_registers;
    uint64_t tags[GS_TAGS][GS_RUN_ROWS];
    double values[GS_RUN_ROWS], before[GS_RUN_ROWS], after[GS_RUN_ROWS];
} run;

static void parse_column(const gs_csv *csv, int64_t column, run *ahead, double *numbers) {
    const int64_t good = gs_run_numbers(csv, &ahead->rows, column, numbers);
    ahead->bad_column = good < ahead->rows.even.count ? column : ahead->bad_column;
    ahead->rows.even.count = good;
}

static void parse_numbers(const gs_csv *csv, const gs_layout *layout, run *ahead) {
    ahead->bad_column = -1;
    ahead->has_registers = layout->column[GS_ROLE_REGISTER] >= 0;
    for (int64_t i = 0; i < ahead->rows.even.count && !layout->value_count; i++)
        ahead->values[i] = NAN;
    if (layout->value_count)
        parse_column(csv, *layout->values, ahead, ahead->values);
    for (int64_t c = 1; c < layout->value_count; c++) {
        double addends[GS_RUN_ROWS];
        parse_column(csv, layout->values[c], ahead, addends);
        gs_add_columns(ahead->values, addends, ahead->rows.even.count);
    }
    gs_apply_sign(csv->options, ahead->values, ahead->rows.even.count);
    if (!ahead->has_registers)
        return;
    parse_column(csv, layout->column[GS_ROLE_PREVIOUS_REGISTER], ahead, ahead->before);
    parse_column(csv, layout->column[GS_ROLE_REGISTER], ahead, ahead->after);
}

// The numbers of a row that is marked as missing are not looked at.
static void add_reading(gs_batch *batch, uint64_t meter, uint64_t time, gs_known_kind kind,
                        const run *from, int64_t row) {
    const gs_meter_files *input = batch->known.input;
    const bool is_missing = gs_verdict_of(kind) == GS_ROW_MISSING;
    gs_reading *reading = &batch->readings[batch->count];
    gs_set_reading(reading, time, is_missing ? gs_marked_missing(input) : from->values[row]);
    reading->form = gs_form_of_kind(&batch->known, reading->form, kind);
    if (is_missing)
        input->repairs->count[GS_MARKED_MISSING]++;
    else if (from->has_registers && !isnan(from->after[row]))
        reading->value =
            gs_use_beside_registers(reading->value, from->before[row], from->after[row],
                                    input->forms.items[reading->form].multiplier, input->repairs);
    batch->meters[batch->count++] = (uint32_t)meter;
}

gs_status gs_batch_add_long_row(gs_batch *batch, gs_known_kind kind, gs_error *error) {
    const gs_meter_files *input = batch->known.input;
    uint64_t meter, time;
    GS_TRY(gs_known_row_meter(&batch->known, &meter, error));
    GS_TRY(gs_known_row_time(&batch->known, &time, error));
    if (time == GS_IMPOSSIBLE_TIME) {
        input->repairs->count[GS_IMPOSSIBLE_TIMES]++;
        return GS_OK;
    }
    run row;
    row.rows = gs_csv_current(input->csv);
    parse_numbers(input->csv, &gs_current_file(input)->layout, &row);
    if (row.bad_column >= 0 && gs_verdict_of(kind) == GS_ROW_KEPT)
        return gs_csv_refuse_number(input->csv, row.bad_column, error);
    add_reading(batch, meter, time, kind, &row, 0);
    return GS_OK;
}

static void prefetch_keys(const gs_key_map *map, const uint64_t *keys, int64_t count) {
    for (int64_t i = 0; i < count && map->count > MANY_KEYS; i++)
        __builtin_prefetch(gs_key_map_home(map, keys[i]));
}

static void look_ahead(gs_known_cells *known, const gs_layout *layout, run *ahead) {
    ahead->rows = gs_csv_peek(known->input->csv);
    const gs_even_rows *rows = &ahead->rows.even;
    gs_tag_rows(known, GS_METER_TAG, &ahead->rows, ahead->tags[GS_METER_TAG]);
    gs_tag_rows(known, GS_TIME_TAG, &ahead->rows, ahead->tags[GS_TIME_TAG]);
    prefetch_keys(&known->meters, ahead->tags[GS_METER_TAG], rows->count);
    prefetch_keys(&known->times, ahead->tags[GS_TIME_TAG], rows->count);
    ahead->has_kinds = known->plans[GS_KIND_TAG].count;
    if (ahead->has_kinds)
        gs_tag_rows(known, GS_KIND_TAG, &ahead->rows, ahead->tags[GS_KIND_TAG]);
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
        add_reading(batch, meter, time, kind, ahead, i);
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
