#include "mpi/input/array_source.h"

#include "mpi/input/unnamed_rows.h"
#include "src/base/numeric.h"
#include "src/readings/period.h"
#include "src/readings/steps.h"
#include "src/schema/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char NAME[] = "the arrays";

typedef struct {
    const gs_meter_arrays *arrays;
    gs_named_column *features; // in order of name, as those of files are; null for readings
    int64_t first_row, served; // the first among those of all ranks
    gs_meter *meters;
    float *values;
} array_reader;

static gs_status read_meter(const array_reader *reader, int64_t row, gs_meter *meter, float *values,
                            gs_error *error) {
    const gs_meter_arrays *arrays = reader->arrays;
    const char *id = arrays->ids ? arrays->ids[row] : "(no ID)";
    if (!id || !*id || strlen(id) >= GS_ID_BYTES)
        return GS_FAIL(error, "%s: the ID of row %" PRId64 " must have 1 to %d bytes", NAME, row,
                       GS_ID_BYTES - 1);
    *meter = gs_meter_named(id);
    meter->origin = (uint64_t)(reader->first_row + row);
    meter->label = arrays->labels ? arrays->labels[row] : GS_UNKNOWN;
    if (meter->label < GS_UNKNOWN || meter->label > GS_THIEF)
        return GS_FAIL(error,
                       "%s: meter '%s' has the label %d; give 1 for a thief, 0 for an honest meter "
                       "and -1 for unknown",
                       NAME, id, meter->label);
    meter->weight = arrays->weights ? arrays->weights[row] : 0;
    if (!(meter->weight >= 0 && meter->weight < INFINITY))
        return GS_FAIL(error, "%s: the weight of row %" PRId64 " must be a number from 0 up", NAME,
                       row);
    if (arrays->weights && meter->weight == 0)
        meter->label = GS_UNKNOWN;
    const float *given = arrays->values + row * arrays->columns;
    bool infinite = false;
    for (int64_t j = 0; j < arrays->columns; j++) {
        values[j] = given[reader->features ? reader->features[j].column : j];
        infinite |= fabsf(values[j]) == INFINITY;
    }
    if (infinite)
        return GS_FAIL(error, "%s: meter '%s' has an infinite value; give NaN for a missing one",
                       NAME, id);
    gs_meter_fingerprint(meter, values, arrays->columns);
    return GS_OK;
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    array_reader *reader = self;
    const int64_t width = reader->arrays->columns, left = reader->arrays->meters - reader->served;
    const int64_t count = gs_min(left, gs_block_rows(width));
    for (int64_t i = 0; i < count; i++)
        GS_TRY(read_meter(reader, reader->served++, &reader->meters[i], reader->values + i * width,
                          &job->error));
    *block = (gs_block){count, reader->meters, reader->values, count == left};
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    ((array_reader *)self)->served = 0;
    return GS_OK;
}

static gs_status name_columns(gs_pool *pool, array_reader *reader, gs_columns *columns,
                              gs_error *error) {
    const int64_t count = reader->arrays->columns;
    for (int64_t j = 0; j < count; j++)
        if (!reader->arrays->names[j] || !*reader->arrays->names[j])
            return GS_FAIL(error, "column %" PRId64 " has no name", j);
    const gs_named_column *features = reader->features =
        gs_sort_features(pool, reader->arrays->names, count);
    const char **names = GS_NEW(pool, const char *, count);
    for (int64_t j = 0; j < count; j++) {
        names[j] = features[j].name;
        if (j && !strcmp(names[j], names[j - 1]))
            return GS_FAIL(error, "two columns are named '%s'", names[j]);
    }
    *columns = (gs_columns){.kind = GS_NAMED_COLUMNS, .steps = count, .names = names};
    return GS_OK;
}

static gs_status date_columns(const gs_input_options *options, const gs_meter_arrays *arrays,
                              gs_columns *columns, gs_error *error) {
    const gs_input_options dates = {
        .date_order = options->date_order, .from = arrays->start, .step = arrays->step};
    gs_period period;
    if (!arrays->start || !arrays->step || gs_period_parse(&dates, &period, error) != GS_OK)
        return GS_FAIL(error,
                       "give a start such as 2014-01-31, and a step such as 30min, 1d or 1mo");
    const gs_date day = gs_time_date(period.from);
    *columns = period.step == GS_MONTHLY
                   ? (gs_columns){GS_STEP_MONTHS, arrays->columns,
                                  gs_date_time((gs_date){day.year, day.month, 1})}
                   : (gs_columns){GS_STEP_SECONDS, arrays->columns, period.from, period.step};
    return GS_OK;
}

static gs_status describe_columns(gs_pool *pool, const gs_input_options *options,
                                  array_reader *reader, gs_columns *columns, gs_error *error) {
    const gs_meter_arrays *arrays = reader->arrays;
    if (arrays->meters < 0 || arrays->columns < 1 || arrays->columns > GS_MOST_STEPS)
        return GS_FAIL(error,
                       "they need 1 to %d columns, and a count of meters that is not negative",
                       GS_MOST_STEPS);
    if (arrays->meters && (!(arrays->ids || arrays->names) || !arrays->values))
        return GS_FAIL(error, "they need both IDs and values");
    if (options->cumulative)
        return GS_FAIL(error, "they must hold use, not registers; drop --cumulative");
    return arrays->names ? name_columns(pool, reader, columns, error)
                         : date_columns(options, arrays, columns, error);
}

static bool differs_among_ranks(gs_comm *comm, const gs_columns *columns) {
    GS_SCRATCH(scratch);
    gs_state *saved = gs_state_create(scratch);
    gs_columns_save(columns, saved);
    const int64_t own = (int64_t)gs_state_hash(saved);
    return gs_any(comm, own != gs_largest(comm, own));
}

gs_status gs_array_source_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                               const gs_meter_arrays *arrays, gs_source *source) {
    array_reader *reader = GS_NEW(pool, array_reader, 1);
    reader->arrays = arrays;
    reader->first_row = gs_total_before(job->comm, arrays->meters);
    gs_columns columns = {0};
    const gs_status status = describe_columns(pool, options, reader, &columns, &job->error);
    GS_TRY(gs_job_agree(job, gs_error_within(&job->error, status, NAME)));
    if (differs_among_ranks(job->comm, &columns))
        return GS_FAIL(&job->error,
                       "%s: the ranks' columns differ; give each rank the same dates or names",
                       NAME);
    const int64_t rows = gs_min(arrays->meters, gs_block_rows(columns.steps));
    reader->meters = GS_NEW(pool, gs_meter, rows);
    reader->values = GS_NEW(pool, float, columns.steps *rows);
    *source = (gs_source){.calendar = columns,
                          .width = columns.steps,
                          .name = NAME,
                          .expected_rows = gs_total(job->comm, arrays->meters),
                          .self = reader,
                          .next = next_rows,
                          .rewind = rewind_rows};
    const bool unnamed = gs_any(job->comm, arrays->meters && !arrays->ids);
    return unnamed && !arrays->stay_in_order ? gs_name_rows(job, pool, source) : GS_OK;
}
