#include "mpi/input/known_cells.h"

#include "mpi/input/row_times.h"
#include "src/base/numeric.h"

// With what a batch adds, these fit tables of 64 MB and 8 MB.
enum { MOST_METERS = 2000000, MOST_TIMES = 250000 };

gs_known_cells gs_known_cells_create(gs_pool *pool, gs_meter_files *input) {
    return (gs_known_cells){.input = input,
                            .planned_file = -1,
                            .meters = gs_key_map_create(pool),
                            .times = gs_key_map_create(pool),
                            .kinds = gs_key_map_create(pool),
                            .joined = gs_key_map_create(pool),
                            .new_meters = GS_NEW(pool, gs_meter, 0),
                            .marks = GS_NEW(pool, int64_t, 0),
                            .clocks = GS_NEW(pool, gs_clocks, 1)};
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
    if (known->kinds.count > MOST_METERS)
        gs_key_map_clear(&known->kinds);
}

static void plan_column(gs_tag_plan *plan, const gs_header *header, int64_t column, uint64_t role) {
    if (column < 0)
        return;
    plan->columns[plan->count++] = column;
    plan->seed = gs_draw(plan->seed + role, gs_hash_text(header->columns[column].name));
}

// The same texts mean something else in a file with other columns, or another order of dates. All
// that goes into the seeds.
static void plan_tags(gs_known_cells *known) {
    const gs_csv *csv = known->input->csv;
    const gs_meter_file *file = gs_current_file(known->input);
    const gs_layout *layout = &file->layout;
    const gs_header *header = &csv->files[csv->current].header;
    const uint64_t form = gs_hash(&file->form, sizeof file->form, layout->kind);
    gs_tag_plan *meter = &known->plans[GS_METER_TAG], *time = &known->plans[GS_TIME_TAG],
                *kind = &known->plans[GS_KIND_TAG];
    *meter = (gs_tag_plan){
        .seed = gs_draw(0, layout->named_after_file ? (uint64_t)csv->current + 1 : 0)};
    plan_column(meter, header, layout->column[GS_ROLE_ID], GS_ROLE_ID);
    for (gs_role role = GS_ROLE_LABEL; role <= GS_ROLE_AREA; role++)
        plan_column(meter, header, layout->column[role], role);
    for (int i = 0; i < layout->watched_count; i++)
        if (layout->watched[i].reason < GS_WATCH_FLAG)
            plan_column(meter, header, layout->watched[i].column, GS_ROLES);
    *time = (gs_tag_plan){.seed = gs_draw(form + layout->stamps + 4 * layout->in_utc,
                                          csv->files[csv->current].date_orders)};
    for (gs_role role = GS_ROLE_TIME; role <= GS_ROLE_MINUTE; role++)
        plan_column(time, header, layout->column[role], role);
    int64_t columns[GS_KIND_COLUMNS];
    *kind = (gs_tag_plan){
        .seed = gs_draw(form + header->decimal.certain, (uint64_t)header->decimal.mark)};
    for (int i = 0, count = gs_kind_columns(layout, columns); i < count; i++)
        plan_column(kind, header, columns[i], GS_ROLES);
    known->planned_file = csv->current;
}

void gs_tag_rows(gs_known_cells *known, gs_tag tag, const gs_csv_run *rows, uint64_t *tags) {
    if (known->planned_file != known->input->csv->current)
        plan_tags(known);
    const gs_tag_plan *plan = &known->plans[tag];
    const uint64_t seed = plan->seed;
    for (int64_t i = 0, count = rows->even.count; i < count; i++)
        tags[i] = seed;
    for (int i = 0; i < plan->count; i++)
        gs_run_tags(known->input->csv, rows, plan->columns[i], tags);
}

static uint64_t tag_of_row(gs_known_cells *known, gs_tag tag) {
    uint64_t found = 0;
    const gs_csv_run row = gs_csv_current(known->input->csv);
    gs_tag_rows(known, tag, &row, &found);
    return found;
}

gs_known_kind gs_kind_with_terms(gs_known_cells *known, const gs_form *terms) {
    return (gs_forms_add(&known->input->forms, terms) + 1ull) << 2;
}

gs_status gs_known_row_kind(gs_known_cells *known, gs_known_kind *kind, gs_error *error) {
    const uint64_t tag = tag_of_row(known, GS_KIND_TAG);
    if (gs_key_map_get(&known->kinds, tag, kind))
        return GS_OK;
    gs_row_kind found;
    GS_TRY(gs_read_row_kind(known->input, &found, error));
    const gs_form *own = &gs_current_file(known->input)->form;
    const bool is_own =
        found.terms.multiplier == own->multiplier && found.terms.unit == own->unit &&
        found.terms.count == own->count &&
        (found.terms.flags == own->flags || gs_units[own->unit].energy == own->unit);
    *kind = found.verdict | (is_own ? 0 : gs_kind_with_terms(known, &found.terms));
    gs_key_map_add(&known->kinds, tag, *kind);
    return GS_OK;
}

uint32_t gs_join_form_and_kind(gs_known_cells *known, uint32_t form, gs_known_kind kind) {
    const uint64_t key = gs_draw(kind >> 2 << 32, form);
    uint64_t joined;
    if (gs_key_map_get(&known->joined, key, &joined))
        return (uint32_t)joined;
    gs_forms *forms = &known->input->forms;
    const gs_form terms = forms->items[(kind >> 2) - 1];
    joined = gs_form_with_terms(forms, form, &terms);
    gs_key_map_add(&known->joined, key, joined);
    return (uint32_t)joined;
}

static gs_meter *add_meter(gs_known_cells *known, uint64_t *number) {
    known->new_meters = gs_reserve(known->meters.pool, known->new_meters, &known->new_capacity,
                                   known->new_count + 1, sizeof(gs_meter));
    *number = (uint64_t)(known->first_new + known->new_count);
    return &known->new_meters[known->new_count++];
}

gs_status gs_new_row_meter(gs_known_cells *known, uint64_t *number, gs_error *error) {
    return gs_row_meter(known->input, add_meter(known, number), error);
}

gs_status gs_known_row_meter(gs_known_cells *known, uint64_t *number, gs_error *error) {
    const uint64_t tag = tag_of_row(known, GS_METER_TAG);
    if (gs_key_map_get(&known->meters, tag, number))
        return GS_OK;
    GS_TRY(gs_new_row_meter(known, number, error));
    gs_key_map_add(&known->meters, tag, *number);
    return GS_OK;
}

uint64_t gs_known_meter(gs_known_cells *known, const gs_meter *meter) {
    uint64_t number;
    if (!gs_key_map_get(&known->meters, meter->key, &number)) {
        *add_meter(known, &number) = *meter;
        gs_key_map_add(&known->meters, meter->key, number);
    }
    return number;
}

gs_status gs_known_row_time(gs_known_cells *known, uint64_t *time, gs_error *error) {
    const uint64_t tag = tag_of_row(known, GS_TIME_TAG);
    if (gs_key_map_get(&known->times, tag, time))
        return GS_OK;
    gs_row_time found;
    GS_TRY(gs_read_row_time(known->input, &found, error));
    *time = GS_IMPOSSIBLE_TIME;
    if (found.time < 0)
        return GS_OK;
    const gs_reading at = {0, (uint32_t)found.time,
                           gs_forms_add(&known->input->forms, &found.form)};
    memcpy(time, (const char *)&at + offsetof(gs_reading, time), sizeof *time);
    gs_key_map_add(&known->times, tag, *time);
    gs_clocks_note(known->clocks, &found.written);
    if (gs_current_file(known->input)->layout.kind != GS_DAYS)
        gs_note_times(known, &at, 1);
    return GS_OK;
}

void gs_note_times(gs_known_cells *known, const gs_reading *readings, int64_t count) {
    if (known->mark_count + count > known->mark_capacity) {
        known->mark_count = gs_distinct_times(known->marks, known->mark_count);
        known->marks = gs_reserve(known->times.pool, known->marks, &known->mark_capacity,
                                  2 * (known->mark_count + count) + 1024, sizeof *known->marks);
    }
    for (const gs_reading *at = readings; at < readings + count; at++)
        known->marks[known->mark_count++] =
            gs_time_mark(at->time, &known->input->forms.items[at->form]);
}

void gs_note_times_once(gs_known_cells *known, uint64_t tag, const gs_reading *readings,
                        int64_t count) {
    uint64_t seen;
    if (gs_key_map_get(&known->times, tag, &seen))
        return;
    gs_key_map_add(&known->times, tag, 0);
    gs_note_times(known, readings, count);
}

const int64_t *gs_seen_marks(gs_known_cells *known, int64_t *count) {
    *count = known->mark_count = gs_distinct_times(known->marks, known->mark_count);
    return known->marks;
}
