// Houses in CSV files: a column for the mains, and one for each appliance.
#include "mpi/comm/exchange.h"
#include "mpi/csv/csv_cells.h"
#include "mpi/input/row_kinds.h"
#include "mpi/nilm/intake.h"
#include "src/nilm/columns.h"

#include <stdio.h>

// What tells whether a row is out of order.
typedef struct {
    int64_t file, home, time;
} row_mark;

typedef struct {
    gs_intake *intake;
    gs_csv *csv;
    gs_listed_file *files;
    uint32_t *source; // of each file
    int64_t file_count;
    gs_house_columns *columns; // of this rank's files
    row_mark first, last;      // of this rank's rows; their file is -1 until there is one
} reader;

static gs_status list_files(reader *self, gs_pool *pool, const char *const *paths, int count) {
    for (int source = 0; source < count; source++) {
        gs_listed_file *files;
        int64_t found = 0;
        if (paths[source])
            GS_TRY(gs_list_files(self->intake->job, pool, paths + source, 1, NULL, &files, &found));
        self->files = gs_resize(pool, self->files, self->file_count + found, sizeof *self->files);
        self->source = gs_resize(pool, self->source, self->file_count + found, sizeof(uint32_t));
        for (int64_t i = 0; i < found; i++, self->file_count++) {
            self->files[self->file_count] = files[i];
            self->source[self->file_count] = source;
        }
    }
    return GS_OK;
}

static gs_status find_columns(reader *self, gs_pool *pool, int64_t *time_columns, gs_error *error) {
    const gs_intake *intake = self->intake;
    for (int64_t f = self->csv->first_own; f < self->csv->end_own; f++) {
        const gs_csv_file *file = &self->csv->files[f];
        const gs_status status =
            gs_house_columns_find(pool, &file->header, file->path, intake->options,
                                  intake->appliances, &self->columns[f], error);
        GS_TRY(gs_error_within(error, status, file->path));
        time_columns[f] = self->columns[f].layout.column[GS_ROLE_TIME];
    }
    return GS_OK;
}

static gs_status read_unix_time(gs_csv *csv, int64_t column, gs_moment *moment, gs_error *error) {
    double seconds;
    GS_TRY(gs_csv_number(csv, column, &seconds, error));
    if (!gs_is_unix_time(seconds))
        return gs_csv_refuse(csv, column, "is not a time in seconds since 1970", error);
    *moment = (gs_moment){(int64_t)seconds, .has_offset = true};
    return GS_OK;
}

static gs_status read_time(reader *self, const gs_house_columns *columns, gs_moment *moment,
                           gs_error *error) {
    gs_csv *csv = self->csv;
    const int64_t *column = columns->layout.column;
    if (columns->unix_time)
        return read_unix_time(csv, column[GS_ROLE_TIME], moment, error);
    gs_cell text = csv->row.cells[column[GS_ROLE_TIME]];
    char joined[128];
    if (column[GS_ROLE_CLOCK] >= 0) {
        const gs_cell clock = csv->row.cells[column[GS_ROLE_CLOCK]];
        snprintf(joined, sizeof joined, "%.*s %.*s", (int)text.size, text.text, (int)clock.size,
                 clock.text);
        text = gs_cell_of(joined);
    }
    GS_TRY(gs_csv_time(csv, column[GS_ROLE_TIME], text, moment, error));
    moment->has_offset |= columns->utc;
    return GS_OK;
}

// A signal's value in the current row, as its cells are added up.
typedef struct {
    gs_csv *csv;
    const gs_house_columns *columns;
    const gs_form *scale; // the row's multiplier, and its unit if it has one
    double value;         // NaN until a cell has one
    gs_quantity quantity;
} cell_sum;

static gs_status add_cells(cell_sum *sum, const gs_channels *cells, bool is_plug, gs_error *error) {
    for (int i = 0; i < cells->count; i++) {
        const int64_t column = cells->at[i];
        double value;
        if (gs_cell_among(sum->csv->row.cells[column], "?") >= 0)
            continue;
        GS_TRY(gs_csv_number(sum->csv, column, &value, error));
        if (isnan(value) || (is_plug && gs_marks_lost_plug(value)))
            continue;
        gs_power_unit unit = sum->columns->unit[column];
        if (sum->scale->unit)
            unit = gs_power_unit_of(sum->scale->unit, unit.quantity == GS_REGISTER);
        if (!isnan(sum->value) && unit.quantity != sum->quantity)
            return gs_csv_refuse(sum->csv, column,
                                 "is summed with another column, but only one of them holds "
                                 "energy; if all are in one unit, give it with --unit",
                                 error);
        sum->value =
            (isnan(sum->value) ? 0 : sum->value) + value * unit.size * sum->scale->multiplier;
        sum->quantity = unit.quantity;
    }
    return GS_OK;
}

static gs_status read_signal(cell_sum *sum, int signal, gs_error *error) {
    const gs_house_columns *columns = sum->columns;
    if (signal != GS_MAINS)
        return add_cells(sum, &columns->wanted[signal - GS_APPLIANCE], true, error);
    GS_TRY(add_cells(sum, &columns->mains, false, error));
    if (!isnan(sum->value))
        return GS_OK;
    GS_TRY(add_cells(sum, &columns->grid, false, error));
    return isnan(sum->value) ? GS_OK : add_cells(sum, &columns->solar, false, error);
}

static bool passes_filters(const gs_csv *csv, const gs_house_columns *columns) {
    for (int i = 0; i < columns->layout.filter_count; i++) {
        const gs_row_filter *filter = &columns->layout.filters[i];
        if (gs_filter_holds(filter, csv->row.cells[filter->column]) == filter->marks_missing)
            return false;
    }
    return true;
}

// Clears `wanted` if --home asks for another. A REFIT file is the home of its number.
static gs_status read_home(const reader *self, const gs_house_columns *columns, gs_power *channel,
                           bool *wanted, gs_error *error) {
    gs_csv *csv = self->csv;
    const int64_t home = columns->layout.column[GS_ROLE_ID];
    char number[16];
    gs_cell name = {"", 0};
    uint32_t usual = columns->refit_house;
    if (home >= 0 || columns->layout.named_after_file) {
        name = home < 0 ? gs_file_stem(csv->files[csv->current].path) : csv->row.cells[home];
        usual = (uint32_t)gs_hash(name.text, (size_t)name.size, 0);
    } else if (usual) {
        name = (gs_cell){number, snprintf(number, sizeof number, "%u", usual)};
    }
    const char *chosen = self->intake->options->home;
    *wanted = !chosen || (!name.size && home < 0) ||
              (!strncmp(chosen, name.text, (size_t)name.size) && !chosen[name.size]);
    if (*wanted && home >= 0 && self->intake->spool && !name.size)
        return gs_csv_refuse(csv, home, "is empty, but every row needs its home's name", error);
    if (*wanted)
        channel->home = gs_intake_home(self->intake, channel->source, name, usual);
    return GS_OK;
}

// A column is noted at its first value, and then forgotten.
static void note_appliances(reader *self, gs_house_columns *columns) {
    const gs_csv *csv = self->csv;
    for (int64_t i = 0; i < csv->files[csv->current].header.count; i++)
        if (columns->appliances[i] && csv->row.cells[i].size &&
            !gs_cell_is_blank(csv->row.cells[i])) {
            gs_note_appliance(&self->intake->appliance_names[self->source[csv->current]],
                              columns->appliances[i]);
            columns->appliances[i] = NULL;
        }
}

// The same on every rank, which a spool's numbers are not.
static int64_t home_key(const reader *self, uint32_t home) {
    return self->intake->spool ? (int64_t)gs_spool_key(self->intake->spool, home) : home;
}

static bool steps_back(row_mark before, row_mark row) {
    return before.file == row.file && before.home == row.home && row.time < before.time;
}

static gs_status read_row(void *reading, bool *more, gs_error *error) {
    reader *self = reading;
    gs_csv *csv = self->csv;
    GS_TRY(gs_csv_next(csv, more, error));
    gs_house_columns *columns = &self->columns[*more ? csv->current : 0];
    if (!*more || !passes_filters(csv, columns))
        return GS_OK;
    gs_power channel = {self->source[csv->current], .parts = 1, .stamps = columns->layout.stamps};
    bool wanted;
    GS_TRY(read_home(self, columns, &channel, &wanted, error));
    if (!wanted)
        return GS_OK;
    gs_moment moment = {0};
    GS_TRY(read_time(self, columns, &moment, error));
    gs_form scale = {.multiplier = gs_given_multiplier(&self->intake->options->text)};
    GS_TRY(gs_read_row_scale(csv, &columns->layout, &scale, error));
    for (; channel.signal <= self->intake->appliances->count; channel.signal++) {
        cell_sum sum = {csv, columns, &scale, NAN};
        GS_TRY(read_signal(&sum, channel.signal, error));
        channel.quantity = sum.quantity;
        gs_intake_add(self->intake, channel, moment, sum.value);
    }
    note_appliances(self, columns);
    const row_mark mark = {csv->current, home_key(self, channel.home),
                           moment.time - 60 * moment.offset_minutes};
    self->intake->quirks.unsorted += steps_back(self->last, mark);
    self->first = self->first.file < 0 ? mark : self->first;
    self->last = mark;
    return GS_OK;
}

static void compare_with_rank_before(reader *self, gs_pool *pool, gs_comm *comm) {
    row_mark *last = GS_NEW(pool, row_mark, comm->size);
    gs_gather_each(comm, &self->last, sizeof *last, last);
    int before = comm->rank - 1;
    while (before >= 0 && last[before].file < 0)
        before--;
    self->intake->quirks.unsorted += before >= 0 && steps_back(last[before], self->first);
}

gs_status gs_read_csv_houses(gs_intake *intake, const char *const *paths, int count) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    reader self = {intake, .first.file = -1, .last.file = -1};
    GS_TRY(list_files(&self, scratch, paths, count));
    if (!self.file_count)
        return GS_OK;
    const gs_input_options *text = &intake->options->text;
    const gs_header_hints hints = {GS_MAINS_NAMES "|grid|kwh|" GS_HOUSE_TIME_NAMES,
                                   text->header_row, text->columns};
    GS_TRY(gs_csv_open_hinted(job, scratch, text, self.files, self.file_count, &hints,
                              (gs_header_taker){0}, &self.csv));
    self.columns = GS_NEW(scratch, gs_house_columns, self.file_count);
    int64_t *time_columns = GS_NEW(scratch, int64_t, self.file_count);
    GS_TRY(gs_job_agree(job, find_columns(&self, scratch, time_columns, &job->error)));
    GS_TRY(gs_csv_settle_dates(job, self.csv, time_columns));
    GS_TRY(gs_intake_drain(intake, read_row, &self));
    compare_with_rank_before(&self, scratch, job->comm);
    return GS_OK;
}
