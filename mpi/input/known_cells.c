#include "mpi/input/known_cells.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/text/cell_tags.h"

// With what a batch adds, these fit tables of 64 MB and 8 MB.
enum { MOST_METERS = 2000000, MOST_TIMES = 250000 };

gs_known_cells gs_known_cells_create(gs_pool *pool, const gs_meter_files *input) {
    return (gs_known_cells){.input = input,
                            .meters = gs_key_map_create(pool),
                            .times = gs_key_map_create(pool),
                            .new_meters = GS_NEW(pool, gs_meter, 0),
                            .seen_times = GS_NEW(pool, uint32_t, 0),
                            .clocks = GS_NEW(pool, gs_clocks, 1),
                            .joined.pool = pool};
}

void gs_known_cells_start_batch(gs_known_cells *known) {
    known->first_new += known->new_count;
    known->new_count = 0;
    if (known->first_new > MOST_METERS) {
        gs_key_map_clear(&known->meters);
        known->first_new = 0;
    }
    if (known->times.count > MOST_TIMES)
        gs_key_map_clear(&known->times);
}

void gs_tag_rows(const gs_known_cells *known, const gs_cell *cells, int64_t stride, int64_t count,
                 uint64_t *meter_tags, uint64_t *time_tags) {
    static const gs_role roles[] = {GS_ROLE_ID, GS_ROLE_LABEL, GS_ROLE_AREA, GS_ROLE_TIME,
                                    GS_ROLE_CLOCK};
    const gs_csv *csv = known->input->csv;
    const gs_layout *layout = &known->input->files[csv->current].layout;
    const int64_t *column = layout->column;
    // The same texts mean something else in a file with other columns or another order of dates.
    const uint64_t meter_seed = gs_draw(0, column[GS_ROLE_AREA] >= 0);
    const uint64_t time_seed = gs_draw(
        gs_draw(csv->files[csv->current].date_orders, layout->first_time), layout->value_count);
    for (int64_t i = 0; i < count; i++) {
        meter_tags[i] = meter_seed;
        time_tags[i] = time_seed;
    }
    for (const gs_role *role = roles; role < roles + GS_COUNT(roles); role++)
        if (column[*role] >= 0)
            gs_tag_cells(cells + column[*role], stride, count,
                         *role == GS_ROLE_TIME || *role == GS_ROLE_CLOCK ? time_tags : meter_tags);
}

gs_status gs_new_meter(gs_known_cells *known, uint64_t *number, gs_error *error) {
    known->new_meters = gs_reserve(known->meters.pool, known->new_meters, &known->new_capacity,
                                   known->new_count + 1, sizeof(gs_meter));
    *number = (uint64_t)(known->first_new + known->new_count);
    return gs_row_meter(known->input, &known->new_meters[known->new_count++], error);
}

static gs_cell time_text(gs_known_cells *known, const int64_t *column) {
    const gs_cell *cells = known->input->csv->row.cells, date = cells[column[GS_ROLE_TIME]];
    if (column[GS_ROLE_CLOCK] < 0)
        return date;
    const gs_cell clock = cells[column[GS_ROLE_CLOCK]];
    known->joined.size = 0;
    const bool bare_hour = clock.size == 1 || clock.size == 2;
    gs_text_add(&known->joined, "%.*s %.*s%s", (int)date.size, date.text, (int)clock.size,
                clock.text, bare_hour ? ":00" : "");
    return gs_cell_trim((gs_cell){known->joined.bytes, known->joined.size});
}

static gs_status new_time(gs_known_cells *known, uint64_t *time, gs_error *error) {
    gs_csv *csv = known->input->csv;
    const gs_layout *layout = &known->input->files[csv->current].layout;
    gs_moment moment;
    GS_TRY(gs_csv_time(csv, layout->column[GS_ROLE_TIME], time_text(known, layout->column), &moment,
                       error));
    const gs_reading at = {0, (uint32_t)moment.time, (int16_t)moment.offset_minutes};
    memcpy(time, (const char *)&at + offsetof(gs_reading, time), sizeof *time);
    gs_clocks_note(known->clocks, &moment);
    for (int64_t i = 0; i < gs_max(1, layout->value_count); i++)
        gs_note_time(known, (uint32_t)(moment.time + gs_time_into_row(layout, i)));
    return GS_OK;
}

gs_status gs_meter_and_time(gs_known_cells *known, uint64_t *number, uint64_t *time,
                            gs_error *error) {
    uint64_t meter_tag, time_tag;
    gs_tag_rows(known, known->input->csv->row.cells, 0, 1, &meter_tag, &time_tag);
    if (!gs_key_map_get(&known->meters, meter_tag, number)) {
        GS_TRY(gs_new_meter(known, number, error));
        gs_key_map_add(&known->meters, meter_tag, *number);
    }
    if (!gs_key_map_get(&known->times, time_tag, time)) {
        GS_TRY(new_time(known, time, error));
        gs_key_map_add(&known->times, time_tag, *time);
    }
    return GS_OK;
}

void gs_note_time(gs_known_cells *known, uint32_t time) {
    if (known->seen_count == known->seen_capacity) {
        known->seen_count = gs_distinct_times(known->seen_times, known->seen_count);
        known->seen_times = gs_reserve(known->times.pool, known->seen_times, &known->seen_capacity,
                                       2 * known->seen_count + 1024, sizeof time);
    }
    known->seen_times[known->seen_count++] = time;
}

const uint32_t *gs_seen_times(gs_known_cells *known, int64_t *count) {
    *count = known->seen_count = gs_distinct_times(known->seen_times, known->seen_count);
    return known->seen_times;
}
