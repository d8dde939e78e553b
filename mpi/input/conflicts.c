#include "mpi/input/conflicts.h"

#include "src/base/numeric.h"
#include "src/schema/value_words.h"

#include <stdio.h>

enum { MOST_CELLS = 16, CELL_BYTES = 64 };

// The cells of a row that have no role.
typedef struct {
    int count;
    struct {
        char name[CELL_BYTES], text[CELL_BYTES];
    } cells[MOST_CELLS];
} unused_cells;

typedef struct {
    const gs_meter *meter; // null for any reading at the time
    gs_reading reading;
    int64_t other_row; // an origin to pass over, or -1
    uint32_t seconds;
    // What was found.
    int64_t origin;
    unused_cells unused;
} search;

static bool row_holds(const gs_batch *row, const search *wanted) {
    const gs_known_cells *known = &row->known;
    for (int64_t i = 0; i < row->count; i++) {
        const gs_reading *found = &row->readings[i];
        // The buckets may have rounded the value.
        const double value = wanted->reading.value;
        if (found->time == wanted->reading.time &&
            (!wanted->meter ||
             ((found->value == value || (float)found->value == value) &&
              known->input->forms.items[found->form].seconds == wanted->seconds &&
              known->new_meters[row->meters[i] - known->first_new].key == wanted->meter->key)))
            return true;
    }
    return false;
}

static void copy_unused_cells(const gs_meter_files *input, unused_cells *to) {
    GS_SCRATCH(scratch);
    const gs_csv *csv = input->csv;
    const gs_layout *layout = &gs_current_file(input)->layout;
    for (to->count = 0; to->count < gs_min(layout->unused_count, MOST_CELLS); to->count++) {
        const int64_t column = layout->unused[to->count];
        snprintf(to->cells[to->count].name, CELL_BYTES, "%s",
                 csv->files[csv->current].header.columns[column].name);
        snprintf(to->cells[to->count].text, CELL_BYTES, "%s",
                 gs_cell_excerpt(scratch, csv->row.cells[column]));
    }
}

static const char *locate(gs_job *job, const gs_gathering *gathering, search *wanted) {
    gs_batch *row = gathering->batch;
    gs_csv *csv = row->known.input->csv;
    int64_t own = INT64_MAX;
    gs_csv_restart(csv, 0);
    for (row->last = false;
         own == INT64_MAX && !row->last && gs_batch_read_row(row, &job->error) == GS_OK;)
        if (row_holds(row, wanted) && (int64_t)row->origin != wanted->other_row)
            own = (int64_t)row->origin;
    if (own != INT64_MAX && !row->last)
        copy_unused_cells(row->known.input, &wanted->unused);
    // Any day of NEM12 that still waits must not reach the next search.
    gs_batch_finish_nem12_day(row);
    wanted->origin = own;
    gs_min_i64(job->comm, &wanted->origin, 1);
    const int holder = (int)gs_largest(job->comm, own == wanted->origin ? job->comm->rank : 0);
    gs_broadcast(job->comm, &wanted->unused, sizeof wanted->unused, holder);
    return wanted->origin == INT64_MAX ? row->known.input->name
                                       : gs_csv_locate(csv->pool, csv, (uint64_t)wanted->origin);
}

const char *gs_locate_time(gs_job *job, const void *gathering, uint32_t time) {
    // The rows are read a second time, and must not be counted twice.
    gs_repairs *repairs = ((const gs_gathering *)gathering)->batch->known.input->repairs;
    const gs_repairs counted = *repairs;
    const char *place = locate(job, gathering, &(search){.reading.time = time, .other_row = -1});
    *repairs = counted;
    return place;
}

// The first unused column in which the rows differ, preferring one of words; or -1.
static int find_difference(const unused_cells *a, const unused_cells *b) {
    int found = -1;
    for (int i = gs_min(a->count, b->count) - 1; i >= 0; i--) {
        const char *text = a->cells[i].text;
        const gs_cell cell = gs_cell_of(text);
        const bool is_figure = strpbrk(text, ".,:") && (gs_is_number(cell) || gs_is_clock(cell) ||
                                                        (cell.size > 7 && gs_date_orders(cell)));
        if (!strcmp(a->cells[i].name, b->cells[i].name) && strcmp(text, b->cells[i].text) != 0 &&
            (!is_figure || (found < 0 && gs_is_clock(cell))))
            found = i;
    }
    return found;
}

// `i` is the unused column in which the rows differ.
static const char *advice_on_column(gs_pool *pool, const gs_meter_files *input, const search *rows,
                                    int i) {
    const char *name = rows[0].unused.cells[i].name, *text = rows[0].unused.cells[i].text;
    const gs_layout *layout = &input->files[0].layout;
    const char *date = layout->column[GS_ROLE_TIME] < 0
                           ? "DATE"
                           : input->csv->files[0].header.columns[layout->column[GS_ROLE_TIME]].name;
    const char *as_time = gs_format(pool, "--time-column %s if it is the time of day, ",
                                    gs_shell_word(pool, gs_format(pool, "%s,%s", date, name)));
    if (gs_is_clock(gs_cell_of(text)))
        return as_time;
    const int64_t number = gs_cell_whole(gs_cell_of(text));
    return gs_format(
        pool, "--where %s to keep one kind of row, %s%s",
        gs_shell_word(pool, gs_format(pool, "%s=%s", name, text)),
        number >= 0 && number <= 100 ? as_time : "",
        layout->named_after_file
            ? gs_format(pool, "--id-column %s if it names the meter, ", gs_shell_word(pool, name))
            : "");
}

static const char *advice_on_clash(gs_pool *pool, const gs_meter_files *input, const search *rows) {
    const int i = find_difference(&rows[0].unused, &rows[1].unused);
    // Adding an export or gas to the use, or letting it stand, would be wrong.
    for (int row = 0; row < 2 && i >= 0; row++) {
        const char *name = rows[row].unused.cells[i].name, *kept = rows[!row].unused.cells[i].text;
        if (gs_meaning_of_value(rows[row].unused.cells[i].text) == GS_OTHER_CHANNEL)
            return gs_format(
                pool, "--where %s to keep only the use of electricity",
                gs_shell_word(
                    pool,
                    gs_format(pool, "%s=%s", name,
                              gs_meaning_of_value(kept) == GS_OTHER_CHANNEL ? "VALUE" : kept)));
    }
    const bool may_be_clocks =
        !input->csv->zone && gs_is_within_days(&input->assembler.timeline.calendar);
    return gs_format(pool,
                     "%s%s--repeats sum to add them, or --repeats last to let the later row stand",
                     i < 0 ? "" : advice_on_column(pool, input, rows, i),
                     may_be_clocks ? "--time-zone if clocks went back then, " : "");
}

gs_status gs_refuse_clash(gs_job *job, const gs_gathering *gathering, int finder, gs_clash *clash) {
    GS_SCRATCH(scratch);
    const gs_meter_files *input = gathering->batch->known.input;
    gs_broadcast(job->comm, clash, sizeof *clash, finder);
    search rows[2];
    const char *places[2];
    for (int i = 0; i < 2; i++) {
        const bool alike = i && clash->readings[0].value == clash->readings[1].value;
        rows[i] = (search){.meter = &clash->meter,
                           .reading = clash->readings[i],
                           .other_row = alike ? rows[0].origin : -1,
                           .seconds = gathering->forms->items[clash->readings[i].form].seconds};
        places[i] = locate(job, gathering, &rows[i]);
    }
    const uint32_t time = clash->readings[clash->overlap].time;
    const int digits = input->assembler.rules.cumulative ? 15 : 7;
    return GS_FAIL(
        &job->error, "%s: meter '%s' has %s readings at %s: %.*g here, and %.*g at %s; give %s",
        places[1], clash->meter.id, clash->overlap ? "overlapping" : "conflicting",
        gs_format_time(time, time % GS_DAY).text, digits, clash->readings[1].value, digits,
        clash->readings[0].value, places[0], advice_on_clash(scratch, input, rows));
}
