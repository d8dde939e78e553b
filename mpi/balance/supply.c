#include "mpi/balance/supply.h"

#include "mpi/csv/csv.h"
#include "mpi/csv/side_table.h"
#include "mpi/input/input.h"
#include "mpi/input/resample.h"
#include "mpi/store/file_identity.h"
#include "src/base/numeric.h"
#include "src/readings/registers.h"
#include "src/schema/layout.h"

#include <math.h>
#include <string.h>

#define SUPPLY_NAMES "suppliedkwh|supplied|supplykwh|supply|供电量"

// So many rises without a fall mark a register.
enum { LEAST_RISES = 8 };

// The readings' options describe another file. Only those about a site's conventions carry over.
static gs_options options_for_supply(const gs_options *of_readings) {
    gs_options options = *of_readings;
    gs_options_reset(&options, GS_INPUT_OPTIONS);
    options.input.date_order = of_readings->input.date_order;
    options.input.decimal = of_readings->input.decimal;
    options.input.encoding = of_readings->input.encoding;
    options.input.time_zone = of_readings->input.time_zone;
    options.input.scratch = of_readings->input.scratch;
    options.input.label_column = "none";
    return options;
}

static gs_status apply_supply_options(gs_pool *pool, gs_options *options, gs_error *error) {
    const gs_list *given = &options->grid.supply_options;
    for (int i = 0; i < given->count; i++) {
        char *name = gs_format(pool, "%s", given->items[i]), *value = strchr(name, '=');
        if (value)
            *value++ = 0;
        GS_TRY(gs_error_within(error, gs_options_set(options, GS_INPUT_OPTIONS, name, value, error),
                               "--supply-option"));
    }
    return GS_OK;
}

static void name_column(gs_pool *pool, const gs_header *header, const char *names,
                        const char **option) {
    const int64_t column = gs_header_find(header, names);
    if (!*option && column >= 0)
        *option = gs_format(pool, "%s", header->columns[column].name);
}

// Points the reader at the columns that have the usual names for an area and its supply, and finds
// whether one is named as a register. A data set has no columns.
static gs_status name_columns(gs_job *job, gs_pool *pool, const char *path, const char *time_column,
                              gs_input_options *input, bool *named_register) {
    GS_SCRATCH(scratch);
    gs_file_identity file = {0};
    GS_TRY(gs_job_agree(
        job, job->comm->rank ? GS_OK : gs_identify_file(scratch, path, &file, &job->error)));
    *named_register = false;
    if (gs_any(job->comm, file.is_hdf5))
        return GS_OK;
    gs_listed_file *files;
    int64_t count, column;
    GS_TRY(gs_list_files(job, scratch, &path, 1, NULL, &files, &count));
    gs_header_hints hints = gs_layout_hints(scratch, input);
    hints.expected = gs_format(scratch, GS_AREA_NAMES "|" SUPPLY_NAMES "|%s", hints.expected);
    gs_csv *csv;
    GS_TRY(gs_csv_open_hinted(job, scratch, input, files, 1, &hints, (gs_header_taker){0}, &csv));
    const gs_header *header = &csv->files[0].header;
    name_column(pool, header, GS_AREA_NAMES, &input->id_column);
    name_column(pool, header, SUPPLY_NAMES, &input->value_column);
    if (!input->time_column && time_column &&
        gs_header_choose(header, "", time_column, &column, &job->error) == GS_OK)
        input->time_column = time_column;
    *named_register = gs_header_find(header, GS_REGISTER_NAMES) >= 0;
    return GS_OK;
}

typedef struct {
    int64_t steps, trends[GS_TRENDS];
} trend_count;

static gs_status count_trends(gs_job *job, void *self, gs_block *block) {
    (void)job;
    trend_count *count = self;
    for (int64_t i = 0; i < block->count; i++)
        count->trends[gs_trend_of(block->values + i * count->steps, count->steps, LEAST_RISES)]++;
    return GS_OK;
}

static gs_status holds_registers(gs_job *job, const gs_source *supply, bool *registers) {
    trend_count count = {supply->calendar.steps};
    GS_TRY(gs_source_scan(job, supply, count_trends, &count));
    gs_sum_i64(job->comm, count.trends, GS_TRENDS);
    *registers = count.trends[GS_ONLY_RISES] > count.trends[GS_RISES_AND_FALLS];
    return GS_OK;
}

static gs_status open_as_read(gs_job *job, gs_pool *pool, const gs_options *of_readings,
                              gs_source *supply) {
    gs_options *options = GS_NEW(pool, gs_options, 1);
    *options = options_for_supply(of_readings);
    GS_TRY(gs_drop_encoding_for_utf8(job, options->grid.supply, &options->input.encoding));
    GS_TRY(apply_supply_options(pool, options, &job->error));
    const gs_input given = {.paths = &options->grid.supply, .path_count = 1};
    gs_input_options *input = &options->input;
    bool named_register;
    GS_TRY(name_columns(job, pool, options->grid.supply, of_readings->input.time_column, input,
                        &named_register));
    if (named_register || input->cumulative || input->not_cumulative)
        return gs_input_open(job, pool, options, &given, supply);
    // --cumulative speaks of the readings alone, so the supply has to show what it is.
    gs_pool *first_try = gs_pool_create(pool);
    input->not_cumulative = true;
    GS_TRY(gs_input_open(job, first_try, options, &given, supply));
    GS_TRY(holds_registers(job, supply, &input->cumulative));
    if (!input->cumulative)
        return GS_OK;
    gs_pool_destroy(first_try);
    gs_say(job, "%s: most areas only rise, so these are taken as registers", options->grid.supply);
    input->not_cumulative = false;
    return gs_input_open(job, pool, options, &given, supply);
}

static int64_t end_of(const gs_columns *calendar) {
    return gs_step_time(calendar, calendar->steps);
}

// Whether each step of `coarse` is made of whole steps of `fine`.
static bool sums_to(const gs_columns *fine, const gs_columns *coarse) {
    if (fine->kind == GS_STEP_MONTHS)
        return coarse->kind == GS_STEP_MONTHS;
    const int64_t unit = coarse->kind == GS_STEP_MONTHS ? GS_DAY : coarse->step_seconds;
    if (unit % fine->step_seconds || (coarse->start - fine->start) % fine->step_seconds)
        return false;
    // Sums start on the clock's round times.
    return gs_step_of(fine) == gs_step_of(coarse) || coarse->start % gs_min(unit, GS_DAY) == 0;
}

static bool find_common_calendar(const gs_columns *readings, const gs_columns *supply,
                                 int64_t least_step, gs_columns *common) {
    const gs_columns choices[] = {*readings,
                                  *supply,
                                  {GS_STEP_SECONDS, .step_seconds = 3600},
                                  {GS_STEP_SECONDS, .step_seconds = GS_DAY}};
    for (int i = 0; i < GS_COUNT(choices); i++) {
        *common = choices[i];
        if ((common->kind == GS_STEP_MONTHS || common->step_seconds >= least_step) &&
            sums_to(readings, common) && sums_to(supply, common)) {
            const int64_t first = gs_step_from(common, readings->start);
            common->steps = gs_step_at(common, end_of(readings)) - first;
            common->start = gs_step_time(common, first);
            return true;
        }
    }
    return false;
}

typedef struct {
    int64_t offset, width_before, width;
    float *values;
    int64_t capacity;
    gs_pool *pool;
} padding;

static gs_status pad_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    padding *plan = self;
    plan->values = gs_reserve(plan->pool, plan->values, &plan->capacity, block->count * plan->width,
                              sizeof(float));
    for (int64_t i = 0; i < block->count; i++) {
        float *row = plan->values + i * plan->width;
        for (int64_t t = 0; t < plan->width; t++)
            row[t] = NAN;
        memcpy(row + plan->offset, block->values + i * plan->width_before,
               plan->width_before * sizeof(float));
    }
    block->values = plan->values;
    return GS_OK;
}

// The first step of the calendar that lies wholly within the source's period, or later.
static int64_t first_covered(const gs_columns *calendar, const gs_source *source) {
    return gs_max(0, gs_step_from(calendar, source->calendar.start));
}

gs_status gs_source_on_calendar(gs_pool *pool, const gs_source *source, const gs_columns *calendar,
                                gs_source *summed, gs_error *error) {
    const int64_t first = first_covered(calendar, source);
    const gs_period period = {gs_step_time(calendar, first), end_of(calendar),
                              gs_step_of(calendar)};
    GS_TRY(gs_source_resample(pool, source, &period, summed, error));
    if (summed->calendar.steps == calendar->steps)
        return GS_OK;
    padding *plan = GS_NEW(pool, padding, 1);
    *plan = (padding){first, summed->width, calendar->steps, .pool = pool};
    *summed = gs_source_filter(pool, summed, pad_block, plan);
    summed->calendar = *calendar;
    summed->width = calendar->steps;
    return GS_OK;
}

static gs_status set_areas(gs_job *job, void *self, gs_block *block) {
    (void)job, (void)self;
    for (gs_meter *row = block->meters; row < block->meters + block->count; row++)
        row->area = gs_cell_key((gs_cell){row->id, (int64_t)strlen(row->id)});
    return GS_OK;
}

gs_status gs_supply_open(gs_job *job, gs_pool *pool, const gs_options *options,
                         const gs_source *readings, int64_t least_step, gs_source *supply) {
    GS_SCRATCH(scratch);
    if (readings->calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "%s: --supply needs readings in kWh, not a table of features",
                       readings->name);
    gs_source as_read;
    const gs_status status = open_as_read(job, pool, options, &as_read);
    if (status != GS_OK)
        return gs_error_within(&job->error, status,
                               "reading the supply, whose options go after --supply-option");
    if (as_read.calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "%s: it has no dates; give the columns area,date,supplied_kwh",
                       as_read.name);
    const char *theirs = gs_columns_describe(scratch, &readings->calendar);
    const char *own = gs_columns_describe(scratch, &as_read.calendar);
    gs_columns common;
    if (!find_common_calendar(&readings->calendar, &as_read.calendar, least_step, &common))
        return GS_FAIL(&job->error,
                       "%s: its %s and the readings' %s cannot be summed to the same steps; give "
                       "one of them by the day",
                       as_read.name, own, theirs);
    const int64_t first = first_covered(&common, &as_read);
    if (first >= common.steps || gs_step_time(&common, first) >= end_of(&as_read.calendar))
        return GS_FAIL(&job->error,
                       "%s: it holds %s, and no whole step of that lies in the readings' %s; check "
                       "its dates",
                       as_read.name, own, theirs);
    as_read = gs_source_filter(pool, &as_read, set_areas, NULL);
    return gs_source_on_calendar(pool, &as_read, &common, supply, &job->error);
}
