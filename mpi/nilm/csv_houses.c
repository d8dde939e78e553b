// Houses in CSV files: a column for the mains, and one for each appliance.
#include "mpi/comm/exchange.h"
#include "mpi/csv/csv_cells.h"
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
        time_columns[f] = self->columns[f].time;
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
    if (columns->unix_time)
        return read_unix_time(csv, columns->time, moment, error);
    gs_cell text = csv->row.cells[columns->time];
    char joined[128];
    if (columns->clock >= 0) {
        const gs_cell clock = csv->row.cells[columns->clock];
        snprintf(joined, sizeof joined, "%.*s %.*s", (int)text.size, text.text, (int)clock.size,
                 clock.text);
        text = gs_cell_of(joined);
    }
    return gs_csv_time(csv, columns->time, text, moment, error);
}

// Adds the cells that are not blank to `watts`, which starts as NaN.
static gs_status add_cells(gs_csv *csv, const gs_house_columns *columns, const gs_channels *cells,
                           bool is_plug, double *watts, gs_error *error) {
    for (int i = 0; i < cells->count; i++) {
        double value;
        if (gs_cell_among(csv->row.cells[cells->at[i]], "?") >= 0)
            continue;
        GS_TRY(gs_csv_number(csv, cells->at[i], &value, error));
        if (!isnan(value) && !(is_plug && gs_marks_lost_plug(value)))
            *watts = (isnan(*watts) ? 0 : *watts) + value * columns->unit[cells->at[i]].size;
    }
    return GS_OK;
}

// The columns of one signal have one kind of unit.
static bool is_energy(const gs_house_columns *columns, int signal) {
    const gs_channels *cells = signal != GS_MAINS     ? &columns->wanted[signal - GS_APPLIANCE]
                               : columns->mains.count ? &columns->mains
                                                      : &columns->grid;
    return cells->count && columns->unit[cells->at[0]].is_energy;
}

static gs_status read_watts(gs_csv *csv, const gs_house_columns *columns, int signal, double *watts,
                            gs_error *error) {
    *watts = NAN;
    if (signal != GS_MAINS)
        return add_cells(csv, columns, &columns->wanted[signal - GS_APPLIANCE], true, watts, error);
    GS_TRY(add_cells(csv, columns, &columns->mains, false, watts, error));
    if (!isnan(*watts))
        return GS_OK;
    GS_TRY(add_cells(csv, columns, &columns->grid, false, watts, error));
    return isnan(*watts) ? GS_OK : add_cells(csv, columns, &columns->solar, false, watts, error);
}

static bool passes_filters(const gs_csv *csv, const gs_house_columns *columns) {
    for (int i = 0; i < columns->filter_count; i++) {
        const gs_row_filter *filter = &columns->filters[i];
        if (gs_filter_holds(filter, csv->row.cells[filter->column]) == filter->marks_missing)
            return false;
    }
    return true;
}

// Clears `wanted` if --home asks for another. A REFIT file is the home of its number.
static gs_status read_home(const reader *self, const gs_house_columns *columns, gs_power *channel,
                           bool *wanted, gs_error *error) {
    gs_csv *csv = self->csv;
    char number[16];
    gs_cell name = {"", 0};
    uint32_t usual = columns->refit_house;
    if (columns->home >= 0 || columns->named_after_file) {
        name = columns->home < 0 ? gs_file_stem(csv->files[csv->current].path)
                                 : csv->row.cells[columns->home];
        usual = (uint32_t)gs_hash(name.text, (size_t)name.size, 0);
    } else if (usual) {
        name = (gs_cell){number, snprintf(number, sizeof number, "%u", usual)};
    }
    const char *chosen = self->intake->options->home;
    *wanted = !chosen || (!name.size && columns->home < 0) ||
              (!strncmp(chosen, name.text, (size_t)name.size) && !chosen[name.size]);
    if (*wanted && columns->home >= 0 && self->intake->spool && !name.size)
        return gs_csv_refuse(csv, columns->home, "is empty, but every row needs its home's name",
                             error);
    if (*wanted)
        channel->home = gs_intake_home(self->intake, channel->source, name, usual);
    return GS_OK;
}

// A column is offered at its first value, and then forgotten.
static void offer_appliances(reader *self, gs_house_columns *columns) {
    const gs_csv *csv = self->csv;
    for (int64_t i = 0; i < csv->files[csv->current].header.count; i++)
        if (columns->appliances[i] && csv->row.cells[i].size &&
            !gs_cell_is_blank(csv->row.cells[i])) {
            gs_intake_offer(&self->intake->offers[self->source[csv->current]],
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
    gs_power channel = {self->source[csv->current], .parts = 1};
    bool wanted;
    GS_TRY(read_home(self, columns, &channel, &wanted, error));
    if (!wanted)
        return GS_OK;
    gs_moment moment = {0};
    GS_TRY(read_time(self, columns, &moment, error));
    for (; channel.signal <= self->intake->appliances->count; channel.signal++) {
        double watts;
        GS_TRY(read_watts(csv, columns, channel.signal, &watts, error));
        channel.is_energy = is_energy(columns, channel.signal);
        gs_intake_add(self->intake, channel, moment, watts);
    }
    offer_appliances(self, columns);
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
