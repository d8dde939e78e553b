#include "mpi/prepare/used_steps.h"

#include "mpi/comm/exchange.h"
#include "mpi/csv/side_table.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/features/extractor.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    gs_pool *pool;
    int64_t *midnights;
    int64_t count, capacity;
} day_list;

typedef struct {
    int64_t steps;
    int64_t *counts; // of the meters that lack each step, and then of all meters
} gap_counts;

static gs_status add_holiday(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    day_list *list = self;
    list->midnights =
        gs_reserve(list->pool, list->midnights, &list->capacity, list->count + 1, sizeof(int64_t));
    list->midnights[list->count++] = gs_floor_div(values[0].time, GS_DAY) * GS_DAY;
    return GS_OK;
}

// Sorted, and the same on every rank.
static gs_status read_holidays(gs_job *job, gs_pool *pool, const gs_options *options,
                               day_list *holidays) {
    const gs_field date = {"date", GS_FIELD_TIME, GS_TIME_NAMES "|holiday|节假日"};
    day_list own = {pool, GS_NEW(pool, int64_t, 1), 0, 1};
    if (options->grid.holidays)
        GS_TRY(gs_side_table_read(job, &options->input, options->grid.holidays, &date, 1,
                                  add_holiday, &own));
    holidays->midnights =
        gs_gather_all(pool, job->comm, own.midnights, own.count, sizeof(int64_t), &holidays->count);
    qsort(holidays->midnights, (size_t)holidays->count, sizeof(int64_t), gs_rising_i64);
    return GS_OK;
}

static gs_status count_gaps(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    const gap_counts *gaps = self;
    for (int64_t i = 0; i < block->count; i++)
        for (int64_t t = 0, steps = gaps->steps; t < steps; t++)
            gaps->counts[t] += isnan(block->values[i * steps + t]) ? 1 : 0;
    gaps->counts[gaps->steps] += block->count;
    return GS_OK;
}

static gs_status find_lacking(gs_job *job, double limit, const gs_source *readings,
                              uint8_t *lacking) {
    GS_SCRATCH(scratch);
    const int64_t steps = readings->calendar.steps;
    gap_counts gaps = {steps, GS_NEW(scratch, int64_t, steps + 1)};
    GS_TRY(gs_source_scan(job, readings, count_gaps, &gaps));
    gs_sum_i64(job->comm, gaps.counts, steps + 1);
    for (int64_t t = 0; t < steps; t++)
        lacking[t] = (double)gaps.counts[t] / (double)gs_max(1, gaps.counts[steps]) > limit;
    return GS_OK;
}

gs_status gs_used_steps_fit(gs_job *job, const gs_options *options, const gs_source *readings,
                            gs_state *recipe) {
    GS_SCRATCH(scratch);
    day_list holidays;
    GS_TRY(read_holidays(job, scratch, options, &holidays));
    if (holidays.count)
        gs_state_put(recipe, "holidays", GS_I64, holidays.count, 1, holidays.midnights);
    if (options->clean.max_step_missing >= 1)
        return GS_OK;
    gs_state *lacking =
        gs_state_put(recipe, "lacking_steps", GS_U8, readings->calendar.steps, 1, NULL);
    return find_lacking(job, options->clean.max_step_missing, readings, lacking->data);
}

static bool is_among(const day_list *days, int64_t time) {
    const int64_t midnight = gs_floor_div(time, GS_DAY) * GS_DAY;
    return days->count &&
           bsearch(&midnight, days->midnights, (size_t)days->count, sizeof midnight, gs_rising_i64);
}

static gs_status get_optional(const gs_state *recipe, const char *name, gs_type type, int64_t rows,
                              const gs_state **found, gs_error *error) {
    *found = gs_state_find(recipe, name);
    return *found ? gs_state_get(recipe, name, type, rows, 1, found, error) : GS_OK;
}

gs_status gs_used_steps_open(gs_job *job, gs_pool *pool, const gs_options *options,
                             const gs_state *recipe, const gs_columns *learned, bool by_column,
                             const gs_source *readings, gs_used_steps *used) {
    const gs_columns *period = &readings->calendar;
    const gs_state *saved, *lacking;
    GS_TRY(get_optional(recipe, "holidays", GS_I64, GS_ANY, &saved, &job->error));
    GS_TRY(get_optional(recipe, "lacking_steps", GS_U8, learned->steps, &lacking, &job->error));
    day_list recorded = {pool, saved ? saved->data : NULL, saved ? saved->rows : 0}, given;
    GS_TRY(read_holidays(job, pool, options, &given));
    *used = (gs_used_steps){0, GS_NEW(pool, int64_t, period->steps)};
    for (int64_t t = 0; t < period->steps; t++) {
        const int64_t time = gs_step_time(period, t);
        const int64_t column = by_column ? t : gs_step_at(learned, time);
        const bool day_off = (options->clean.days == GS_WORKING_DAYS && gs_weekday(time) >= 5) ||
                             is_among(&recorded, time) || is_among(&given, time);
        const bool lacked = lacking && column >= 0 && column < learned->steps &&
                            ((const uint8_t *)lacking->data)[column];
        if (!lacked && !(day_off && gs_step_seconds(period) <= GS_DAY))
            used->step[used->count++] = t;
    }
    if (!used->count)
        return GS_FAIL(&job->error,
                       "%s: --use-days, --holidays and --max-step-missing leave none of its %s",
                       readings->name, gs_columns_describe(pool, period));
    if (used->count < period->steps)
        gs_say(job,
               "%s: %" PRId64 " of %" PRId64 " steps are ignored, as days off or mostly missing",
               readings->name, period->steps - used->count, period->steps);
    return GS_OK;
}
