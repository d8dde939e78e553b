// Streams files in which a row is a meter: wide files, and tables of features.
#include "mpi/input/meter_files.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    gs_meter_files input;
    gs_assembler *assembler;
    int64_t placed_file;  // the one that `readings` and `steps` are laid out for
    gs_reading *readings; // of the current row, a column of values each
    int32_t *steps;
    double *values;  // and a NaN before the first, for the steps without a column
    bool plain;      // the values need only be put at their steps
    gs_block buffer; // its count is the capacity
} row_source;

// Every file has the same features.
static int32_t step_of_feature(const gs_columns *grid, const char *name) {
    const char *const *found =
        bsearch(&name, grid->names, (size_t)grid->steps, sizeof name, gs_feature_order);
    return (int32_t)(found - grid->names);
}

static void place_columns(row_source *self, int64_t f) {
    const gs_meter_file *file = &self->input.files[f];
    const int64_t count = file->layout.value_count;
    if (file->times) {
        memcpy(self->readings, file->times, (size_t)count * sizeof *file->times);
        gs_grid_place(&self->assembler->grid, self->readings, count, self->steps);
    }
    for (int64_t i = 0; file->features && i < count; i++)
        self->steps[i] = step_of_feature(&self->assembler->grid, file->features[i]);
    self->plain = gs_assembly_is_plain(self->assembler, self->readings, self->steps, count);
    self->placed_file = f;
}

GS_VECTORISED static void pick(const double *values, const int32_t *columns, int64_t steps,
                               float *restrict row) {
    for (int64_t t = 0; t < steps; t++)
        row[t] = (float)values[columns[t]];
}

static gs_status assemble(row_source *self, const gs_layout *layout, float *row, gs_error *error) {
    if (self->plain) {
        pick(self->values, self->assembler->reading, self->assembler->calendar.steps, row);
        if (gs_row_is_plain(self->assembler, row))
            return GS_OK;
    }
    for (int64_t i = 0; i < layout->value_count; i++)
        self->readings[i].value = self->values[i];
    gs_assembler_drop_codes(self->assembler, self->readings, layout->value_count);
    gs_conflict conflict;
    if (gs_assemble(self->assembler, self->readings, self->steps, layout->value_count, row,
                    &conflict))
        return GS_OK;
    const char *complaint =
        gs_format(self->input.csv->pool,
                  "conflicts with column %" PRId64 ", which is for the same step; remove one",
                  layout->values[conflict.first] + 1);
    return gs_csv_refuse(self->input.csv, layout->values[conflict.second], complaint, error);
}

static gs_status read_row(row_source *self, gs_meter *meter, float *row, gs_error *error) {
    const int64_t file = self->input.csv->current;
    if (self->placed_file != file)
        place_columns(self, file);
    GS_TRY(gs_row_meter(&self->input, meter, error));
    GS_TRY(gs_row_values(&self->input, self->values, error));
    GS_TRY(assemble(self, &self->input.files[file].layout, row, error));
    gs_meter_fingerprint(meter, row, self->assembler->calendar.steps);
    return GS_OK;
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    row_source *source = self;
    *block = (gs_block){0, source->buffer.meters, source->buffer.values};
    for (bool found; block->count < source->buffer.count; block->count++) {
        GS_TRY(gs_csv_next(source->input.csv, &found, &job->error));
        if ((block->last = !found))
            break;
        GS_TRY(read_row(source, &block->meters[block->count],
                        block->values + block->count * source->assembler->calendar.steps,
                        &job->error));
    }
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    gs_csv_restart(((row_source *)self)->input.csv, 0);
    return GS_OK;
}

static gs_status grid_of_header(const gs_meter_files *input, gs_columns *grid, gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_meter_file *file = &input->files[0];
    int64_t count = file->layout.value_count;
    uint32_t *times = GS_NEW(scratch, uint32_t, count);
    for (int64_t i = 0; i < count; i++)
        times[i] = file->times[i].time;
    uint32_t *gaps = gs_copy(scratch, times, count, sizeof *times);
    const int64_t step = gs_usual_step(gaps, gs_times_to_gaps(gaps, count), count);
    const int64_t stray = gs_stray_time(times, &count);
    for (int64_t i = 0; i < file->layout.value_count; i++)
        if (file->times[i].time == stray)
            return GS_FAIL(error, "column %" PRId64 ": %s " GS_STRAY_COMPLAINT,
                           file->layout.values[i] + 1, gs_format_time(stray, false).text);
    *grid = gs_grid_over(times, count, step);
    return GS_OK;
}

// Sorted, so that the order of a table's columns has no say in a model.
static gs_status grid_of_features(gs_pool *pool, const gs_meter_files *input, gs_columns *grid,
                                  gs_error *error) {
    const int64_t count = input->files[0].layout.value_count;
    const char **sorted = gs_copy(pool, input->files[0].features, count, sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, gs_feature_order);
    *grid = (gs_columns){GS_NAMED_COLUMNS, count, .names = sorted};
    for (int64_t i = 1; i < count; i++)
        if (!strcmp(sorted[i - 1], sorted[i]))
            return GS_FAIL(error, "two columns are named '%s'; rename one", sorted[i]);
    return GS_OK;
}

static gs_status create_assembler(gs_pool *pool, row_source *self, gs_error *error) {
    const gs_layout *layout = &self->input.files[0].layout;
    gs_columns grid;
    GS_TRY(layout->kind == GS_WIDE ? grid_of_header(&self->input, &grid, error)
                                   : grid_of_features(pool, &self->input, &grid, error));
    return gs_meter_files_set_grid(pool, &self->input, &grid, error);
}

gs_status gs_row_source_open(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                             gs_source *source) {
    const int64_t columns = input->files[0].layout.value_count;
    row_source *self = GS_NEW(pool, row_source, 1);
    *self = (row_source){.input = *input,
                         .assembler = input->assembler,
                         .placed_file = -1,
                         .readings = GS_NEW(pool, gs_reading, columns),
                         .steps = GS_NEW(pool, int32_t, columns),
                         .values = GS_NEW(pool, double, columns + 1) + 1};
    self->values[-1] = NAN;
    if (create_assembler(pool, self, &job->error) != GS_OK)
        return gs_error_within(&job->error, GS_FAILED, gs_csv_locate_header(input->csv, 0));
    *source = gs_meter_files_source(pool, input, &self->buffer);
    source->expected_rows = llround((double)input->csv->bytes * input->csv->rows_a_byte);
    source->rows_are_guessed = true;
    source->self = self;
    source->next = next_rows;
    source->rewind = rewind_rows;
    return GS_OK;
}
