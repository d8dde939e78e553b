// Streams files in which a row is a meter: wide files, and tables of features.
#include "mpi/input/row_kinds.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    gs_meter_files *input;
    gs_columns calendar;
    int64_t placed_file;  // the one that the next two are for
    int32_t *column_at;   // each step's position among the values, or -1
    bool has_short_cut;   // each value has a step to itself, and all have one form
    gs_reading *readings; // of the current row, a column of values each
    double *values;       // and a NaN before the first, for the steps without a column
    gs_block buffer;      // its count is the capacity
    int64_t meters;       // so far in the first pass
    bool reviewed;
} row_source;

// Every file has the same features.
static int64_t step_of_feature(const gs_columns *calendar, const char *name) {
    const char *const *found =
        bsearch(&name, calendar->names, (size_t)calendar->steps, sizeof name, gs_feature_order);
    return found - calendar->names;
}

static int64_t step_of_time(const gs_columns *calendar, const gs_form *form, uint32_t time) {
    return calendar->kind == GS_STEP_MONTHS ? gs_step_at(calendar, time)
                                            : gs_find_step(gs_step_finder_of(calendar, form), time);
}

static void place_columns(row_source *self) {
    const gs_meter_file *file = gs_current_file(self->input);
    const gs_form *form = file->times ? &self->input->forms.items[file->times->form] : NULL;
    const bool as_before = form && self->placed_file >= 0 &&
                           self->input->files[self->placed_file].times == file->times;
    self->placed_file = self->input->csv->current;
    if (as_before)
        return;
    self->has_short_cut = !form || gs_form_has_short_cut(&self->input->assembler, form);
    memset(self->column_at, 0xff, (size_t)self->calendar.steps * sizeof *self->column_at);
    for (int32_t i = 0; i < file->layout.value_count && self->has_short_cut; i++) {
        if (form && !(self->has_short_cut = file->times[i].form == file->times->form))
            return;
        const int64_t step = form ? step_of_time(&self->calendar, form, file->times[i].time)
                                  : step_of_feature(&self->calendar, file->features[i]);
        self->has_short_cut = self->column_at[step] < 0;
        self->column_at[step] = i;
    }
}

GS_VECTORISED static void pick(const double *values, const int32_t *columns, int64_t steps,
                               float *restrict row) {
    for (int64_t t = 0; t < steps; t++)
        row[t] = (float)values[columns[t]];
}

static gs_status assemble(row_source *self, const gs_form *terms, float *row, gs_error *error) {
    gs_meter_files *input = self->input;
    const gs_meter_file *file = gs_current_file(input);
    if (self->has_short_cut)
        pick(self->values, self->column_at, self->calendar.steps, row);
    if (!file->times)
        return GS_OK;
    uint32_t form = gs_form_with_terms(&input->forms, file->times->form, terms);
    if (self->has_short_cut &&
        gs_form_has_short_cut(&input->assembler, &input->forms.items[form]) &&
        gs_finish_short_cut(&input->assembler, &input->forms.items[form], row))
        return GS_OK;
    for (int64_t i = 0; i < file->layout.value_count; i++) {
        if (i && file->times[i].form != file->times[i - 1].form)
            form = gs_form_with_terms(&input->forms, file->times[i].form, terms);
        self->readings[i] = (gs_reading){self->values[i], file->times[i].time, form};
    }
    gs_conflict conflict;
    if (gs_assemble(&input->assembler, self->readings, file->layout.value_count, row, &conflict))
        return GS_OK;
    const char *complaint =
        gs_format(input->csv->pool,
                  "conflicts with column %" PRId64 ", which is for the same step; give --repeats "
                  "sum to add them, or --repeats last to let the later column stand",
                  file->layout.values[conflict.first] + 1);
    return gs_csv_refuse(input->csv, file->layout.values[conflict.second], complaint, error);
}

static gs_status read_row(row_source *self, const gs_row_kind *kind, gs_meter *meter, float *row,
                          gs_error *error) {
    if (self->placed_file != self->input->csv->current)
        place_columns(self);
    GS_TRY(gs_row_meter(self->input, meter, error));
    if (kind->verdict == GS_ROW_MISSING) {
        for (int64_t t = 0; t < self->calendar.steps; t++)
            row[t] = NAN;
        self->input->repairs->count[GS_MARKED_MISSING] += self->calendar.steps;
    } else {
        GS_TRY(gs_row_values(self->input, self->values, error));
        GS_TRY(assemble(self, &kind->terms, row, error));
    }
    gs_meter_fingerprint(meter, row, self->calendar.steps);
    return GS_OK;
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    row_source *source = self;
    *block = gs_empty_block(&source->buffer);
    for (bool found; block->count < source->buffer.count;) {
        GS_TRY(gs_csv_next(source->input->csv, &found, &job->error));
        if ((block->last = !found))
            break;
        gs_row_kind kind;
        GS_TRY(gs_read_row_kind(source->input, &kind, &job->error));
        if (kind.verdict == GS_ROW_LEFT_OUT) {
            source->input->repairs->count[GS_ROWS_LEFT_OUT]++;
            continue;
        }
        GS_TRY(read_row(source, &kind, &block->meters[block->count],
                        block->values + block->count * source->calendar.steps, &job->error));
        if (block->ends)
            block->ends[block->count] =
                kind.verdict == GS_ROW_KEPT ? source->input->assembler.ends : (gs_register_ends){0};
        block->count++;
    }
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    gs_csv_restart(((row_source *)self)->input->csv, 0);
    return GS_OK;
}

static gs_status review_after_first_pass(gs_job *job, void *self, gs_block *block) {
    row_source *source = self;
    source->meters += block->count;
    if (!block->last || source->reviewed)
        return GS_OK;
    source->reviewed = true;
    return gs_review_unused_cells(job, source->input, gs_total(job->comm, source->meters),
                                  &(bool){false});
}

// Not collective.
static const char *locate_column(gs_job *job, const void *files, uint32_t time) {
    (void)job;
    const gs_meter_files *input = files;
    const gs_meter_file *file = &input->files[0];
    int64_t i = 0;
    while (file->times[i].time != time)
        i++;
    return gs_format(input->csv->pool, "%s, column %" PRId64, gs_csv_locate_header(input->csv, 0),
                     file->layout.values[i] + 1);
}

static gs_status calendar_of_header(gs_job *job, gs_pool *pool, row_source *self) {
    GS_SCRATCH(scratch);
    gs_meter_files *input = self->input;
    const gs_meter_file *file = &input->files[0];
    gs_times_seen seen = gs_times_seen_in(input, &input->forms);
    seen.mark_count = file->layout.value_count;
    seen.marks = GS_NEW(scratch, int64_t, seen.mark_count);
    for (int64_t i = 0; i < seen.mark_count; i++)
        seen.marks[i] = gs_time_mark(file->times[i].time, &input->forms.items[file->times[i].form]);
    gs_timeline timeline;
    int64_t stray;
    if (gs_timeline_find(&seen, &timeline, &stray, &job->error) != GS_OK)
        return gs_error_within(&job->error, GS_FAILED,
                               stray < 0 ? gs_csv_locate_header(input->csv, 0)
                                         : locate_column(job, input, (uint32_t)stray));
    gs_say_strays(job, &timeline, locate_column, input);
    input->assembler = gs_assembler_create(pool, &timeline, gs_reading_rules_of(input),
                                           &input->forms, input->repairs);
    self->calendar = timeline.calendar;
    return GS_OK;
}

// Sorted, so that the order of a table's columns has no say in a model.
static gs_status calendar_of_features(gs_pool *pool, row_source *self, gs_error *error) {
    const int64_t count = self->input->files[0].layout.value_count;
    const char **sorted = gs_copy(pool, self->input->files[0].features, count, sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, gs_feature_order);
    self->calendar = (gs_columns){GS_NAMED_COLUMNS, count, .names = sorted};
    for (int64_t i = 1; i < count; i++)
        if (!strcmp(sorted[i - 1], sorted[i]))
            return GS_FAIL(error, "%s: two columns are named '%s'; rename one",
                           gs_csv_locate_header(self->input->csv, 0), sorted[i]);
    return GS_OK;
}

gs_status gs_row_source_open(gs_job *job, gs_pool *pool, gs_meter_files *input, gs_source *source) {
    const gs_layout *layout = &input->files[0].layout;
    row_source *self = GS_NEW(pool, row_source, 1);
    *self = (row_source){.input = input,
                         .placed_file = -1,
                         .readings = GS_NEW(pool, gs_reading, layout->value_count),
                         .values = GS_NEW(pool, double, layout->value_count + 1) + 1};
    self->values[-1] = NAN;
    GS_TRY(layout->kind == GS_WIDE ? calendar_of_header(job, pool, self)
                                   : calendar_of_features(pool, self, &job->error));
    self->column_at = GS_NEW(pool, int32_t, self->calendar.steps);
    gs_source rows = gs_meter_files_source(pool, input, &self->calendar, &self->buffer);
    rows.expected_rows = llround((double)input->csv->bytes * input->csv->rows_a_byte);
    rows.rows_are_guessed = true;
    rows.self = self;
    rows.next = next_rows;
    rows.rewind = rewind_rows;
    *source = gs_source_filter(pool, &rows, review_after_first_pass, self);
    return GS_OK;
}
