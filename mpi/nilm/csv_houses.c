// Houses in CSV files: a column for the mains, and one for each appliance.
#include "mpi/comm/exchange.h"
#include "mpi/csv/csv_cells.h"
#include "mpi/nilm/intake.h"
#include "src/nilm/columns.h"

#include <stdio.h>
#include <stdlib.h>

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
                                  intake->appliance, &self->columns[f], error);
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
    *moment = (gs_moment){.time = (int64_t)seconds};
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
    GS_TRY(gs_csv_time(csv, columns->time, text, moment, error));
    self->intake->zoned |= moment->offset_minutes != 0;
    return GS_OK;
}

// Adds the cells that are not blank to `watts`, which starts as NaN.
static gs_status add_cells(gs_csv *csv, const gs_house_columns *columns, const gs_channels *cells,
                           double *watts, gs_error *error) {
    for (int i = 0; i < cells->count; i++) {
        double value;
        if (gs_cell_among(csv->row.cells[cells->at[i]], "?") >= 0)
            continue;
        GS_TRY(gs_csv_number(csv, cells->at[i], &value, error));
        if (!isnan(value) && !(cells == &columns->appliance && gs_marks_lost_plug(value)))
            *watts = (isnan(*watts) ? 0 : *watts) + value * columns->unit[cells->at[i]];
    }
    return GS_OK;
}

static gs_status read_watts(gs_csv *csv, const gs_house_columns *columns, double *watts,
                            gs_error *error) {
    watts[GS_MAINS] = watts[GS_APPLIANCE] = NAN;
    GS_TRY(add_cells(csv, columns, &columns->mains, &watts[GS_MAINS], error));
    if (isnan(watts[GS_MAINS])) {
        GS_TRY(add_cells(csv, columns, &columns->grid, &watts[GS_MAINS], error));
        if (!isnan(watts[GS_MAINS]))
            GS_TRY(add_cells(csv, columns, &columns->solar, &watts[GS_MAINS], error));
    }
    return add_cells(csv, columns, &columns->appliance, &watts[GS_APPLIANCE], error);
}

// False if --home asks for another. A REFIT file is the home of its number.
static bool read_home(const reader *self, const gs_house_columns *columns, uint32_t *home) {
    const char *wanted = self->intake->options->home;
    *home = columns->refit_house;
    if (columns->home < 0)
        return !wanted || !*home || strtol(wanted, NULL, 10) == *home;
    const gs_cell name = self->csv->row.cells[columns->home];
    *home = (uint32_t)gs_hash(name.text, (size_t)name.size, 0);
    return !wanted || (!strncmp(wanted, name.text, (size_t)name.size) && !wanted[name.size]);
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

static bool steps_back(row_mark before, row_mark row) {
    return before.file == row.file && before.home == row.home && row.time < before.time;
}

static gs_status read_row(void *reading, bool *more, gs_error *error) {
    reader *self = reading;
    gs_csv *csv = self->csv;
    GS_TRY(gs_csv_next(csv, more, error));
    gs_house_columns *columns = &self->columns[*more ? csv->current : 0];
    gs_power channel = {.parts = 1};
    if (!*more || !read_home(self, columns, &channel.home))
        return GS_OK;
    channel.source = self->source[csv->current];
    gs_moment moment = {0};
    double watts[GS_SIGNALS];
    GS_TRY(read_time(self, columns, &moment, error));
    GS_TRY(read_watts(csv, columns, watts, error));
    for (; channel.signal < GS_SIGNALS; channel.signal++)
        gs_intake_add(self->intake, channel, moment, watts[channel.signal]);
    offer_appliances(self, columns);
    const row_mark mark = {csv->current, channel.home, moment.time - 60 * moment.offset_minutes};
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
    GS_TRY(gs_csv_open(job, scratch, &intake->options->text, self.files, self.file_count,
                       GS_MAINS_NAMES "|grid|" GS_HOUSE_TIME_NAMES, &self.csv));
    self.columns = GS_NEW(scratch, gs_house_columns, self.file_count);
    int64_t *time_columns = GS_NEW(scratch, int64_t, self.file_count);
    GS_TRY(gs_job_agree(job, find_columns(&self, scratch, time_columns, &job->error)));
    GS_TRY(gs_csv_settle_dates(job, self.csv, time_columns));
    GS_TRY(gs_intake_drain(intake, read_row, &self));
    compare_with_rank_before(&self, scratch, job->comm);
    return GS_OK;
}
