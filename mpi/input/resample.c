#include "mpi/input/resample.h"

#include "src/base/numeric.h"
#include "src/readings/bills.h"
#include "src/readings/seams.h"

#include <math.h>
#include <string.h>

typedef struct {
    int64_t width_before, steps;
    gs_columns before, kept, after;
    int64_t first_kept, end_kept; // of the old steps
    int64_t *first; // of the old steps, for each new one and the end; may lie outside the old ones
    float *row;
    gs_repairs *repairs;
    gs_pool *pool;
    bool adds_ends; // to a source that has none
    gs_register_ends *ends;
    int64_t ends_capacity;
} regrouping;

static float sum_of_step(const regrouping *plan, const float *old, int64_t step) {
    const int64_t first = plan->first[step], end = plan->first[step + 1];
    double sum = 0;
    int64_t observed = 0;
    for (int64_t t = gs_max(first, plan->first_kept); t < gs_min(end, plan->end_kept); t++) {
        sum += isnan(old[t]) ? 0 : old[t];
        observed += !isnan(old[t]);
    }
    const float whole = (float)gs_repair_step(plan->repairs, sum, observed, end - first);
    return isinf(whole) ? NAN : whole;
}

static int32_t step_holding(const regrouping *plan, int64_t old_step) {
    int32_t step = 0;
    while (step + 1 < plan->steps && plan->first[step + 1] <= old_step)
        step++;
    return step;
}

// False if the meter has no bills to be summed.
static bool sum_with_bills(const regrouping *plan, const float *days, int64_t observed) {
    if (plan->after.kind != GS_STEP_MONTHS || gs_step_of(&plan->before) != GS_DAY ||
        !gs_may_hold_bills(days, plan->width_before, observed))
        return false;
    GS_SCRATCH(scratch);
    gs_dated *first = GS_NEW(scratch, gs_dated, plan->width_before);
    gs_dated *end = first + gs_list_days(&plan->before, days, first);
    if (!gs_mark_bills(first, end - first))
        return false;
    const int64_t first_day = plan->before.start / GS_DAY;
    while (first < end && first->day < first_day + plan->first_kept)
        first++;
    while (first < end && end[-1].day >= first_day + plan->end_kept)
        end--;
    double *months = GS_NEW(scratch, double, plan->steps);
    gs_sum_months(&plan->after, false, first, end - first, plan->repairs, months);
    for (int64_t t = 0; t < plan->steps; t++)
        plan->row[t] = isinf((float)months[t]) ? NAN : (float)months[t];
    return true;
}

static void regroup_meter(const regrouping *plan, gs_meter *meter, const float *old) {
    if (!sum_with_bills(plan, old, meter->observed))
        for (int64_t t = 0; t < plan->steps; t++)
            plan->row[t] = sum_of_step(plan, old, t);
    gs_meter_fingerprint(meter, plan->row, plan->steps);
    meter->onset = step_holding(plan, meter->onset);
}

// The new rows are no longer than the old, so they can take their place.
static gs_status regroup_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    regrouping *plan = self;
    if (plan->adds_ends) {
        plan->ends = gs_reserve(plan->pool, plan->ends, &plan->ends_capacity, block->count,
                                sizeof *plan->ends);
        block->ends = memset(plan->ends, 0, (size_t)block->count * sizeof *plan->ends);
    }
    for (int64_t i = 0; i < block->count; i++) {
        if (block->ends)
            gs_resample_ends(&plan->before, block->values + i * plan->width_before, &plan->kept,
                             &plan->after, &block->ends[i]);
        regroup_meter(plan, &block->meters[i], block->values + i * plan->width_before);
        memcpy(block->values + i * plan->steps, plan->row, (size_t)plan->steps * sizeof(float));
    }
    return GS_OK;
}

// `repairs` is null unless the source is input as it is opened, which alone is ever joined.
static gs_source regroup(gs_pool *pool, const gs_source *old, const gs_columns *kept,
                         const gs_columns *calendar, gs_repairs *repairs) {
    const int64_t first_kept = gs_step_at(&old->calendar, kept->start);
    regrouping *plan = GS_NEW(pool, regrouping, 1);
    *plan = (regrouping){.width_before = old->width,
                         .steps = calendar->steps,
                         .before = old->calendar,
                         .kept = *kept,
                         .after = *calendar,
                         .first_kept = first_kept,
                         .end_kept = first_kept + kept->steps,
                         .first = GS_NEW(pool, int64_t, calendar->steps + 1),
                         .row = GS_NEW(pool, float, calendar->steps),
                         .repairs = repairs ? repairs : GS_NEW(pool, gs_repairs, 1),
                         .pool = pool};
    const bool cuts_a_step =
        calendar->start != kept->start ||
        gs_step_time(calendar, calendar->steps) != gs_step_time(kept, kept->steps);
    plan->adds_ends = repairs && cuts_a_step && !old->has_ends;
    for (int64_t t = 0; t <= calendar->steps; t++)
        plan->first[t] = gs_step_from(&old->calendar, gs_step_time(calendar, t));
    gs_source source = gs_source_filter(pool, old, regroup_block, plan);
    source.calendar = *calendar;
    source.width = calendar->steps;
    source.has_ends |= plan->adds_ends;
    return source;
}

static gs_columns crop(gs_columns calendar, const gs_period *period) {
    const int64_t first = gs_max(0, gs_step_from(&calendar, period->from));
    // A month that --to cuts holds use from after it, unless --to only names it by its first day.
    int64_t end = gs_step_from(&calendar, period->until);
    end -= gs_step_time(&calendar, end) > period->until &&
           gs_step_time(&calendar, end - 1) < period->until - GS_DAY;
    calendar.steps = gs_min(calendar.steps, end) - first;
    calendar.start = gs_step_time(&calendar, first);
    return calendar;
}

static gs_columns coarsen(const gs_columns *old, const gs_period *period) {
    const int64_t step = period->step;
    const gs_date day = gs_time_date(old->start);
    const int64_t unit = gs_min(step, GS_DAY);
    gs_columns calendar =
        step == GS_MONTHLY
            ? (gs_columns){GS_STEP_MONTHS, 0, gs_date_time((gs_date){day.year, day.month, 1})}
            : (gs_columns){GS_STEP_SECONDS, 0, gs_floor_div(old->start, unit) * unit, step};
    if (period->aligned_to)
        calendar.start =
            gs_step_time(period->aligned_to, gs_step_at(period->aligned_to, old->start));
    calendar.steps = gs_step_at(&calendar, gs_step_time(old, old->steps - 1)) + 1;
    return calendar;
}

static gs_status sum_kept(gs_pool *pool, const gs_source *fine, const gs_columns *kept,
                          const gs_period *period, gs_repairs *repairs, gs_source *coarse,
                          gs_error *error) {
    const int64_t step = period->step;
    if (!step || step == gs_step_of(kept)) {
        *coarse =
            kept->steps == fine->calendar.steps ? *fine : regroup(pool, fine, kept, kept, repairs);
        return GS_OK;
    }
    if (kept->kind != GS_STEP_SECONDS || (step == GS_MONTHLY ? GS_DAY : step) % kept->step_seconds)
        return GS_FAIL(error, "%s: it holds %s, which cannot be summed to steps of %s", fine->name,
                       gs_columns_describe(pool, kept), gs_step_name(pool, step));
    const gs_columns calendar = coarsen(kept, period);
    *coarse = regroup(pool, fine, kept, &calendar, repairs);
    return GS_OK;
}

static gs_status resample(gs_pool *pool, const gs_source *whole, const gs_period *period,
                          gs_repairs *repairs, gs_source *part, gs_error *error) {
    const bool dated = whole->calendar.kind != GS_NAMED_COLUMNS;
    const gs_columns kept = dated ? crop(whole->calendar, period) : whole->calendar;
    if (kept.steps < 1)
        return GS_FAIL(error, "%s: it holds %s, and none of that lies between --from and --to",
                       whole->name, gs_columns_describe(pool, &whole->calendar));
    return sum_kept(pool, whole, &kept, period, repairs, part, error);
}

gs_status gs_source_resample(gs_pool *pool, const gs_source *whole, const gs_period *period,
                             gs_source *part, gs_error *error) {
    return resample(pool, whole, period, NULL, part, error);
}

gs_status gs_source_resample_saying(gs_job *job, gs_pool *pool, const gs_period *period,
                                    gs_repairs *repairs, gs_source *source) {
    const char *as_read = gs_columns_describe(pool, &source->calendar);
    GS_TRY(resample(pool, source, period, repairs, source, &job->error));
    const char *as_used = gs_columns_describe(pool, &source->calendar);
    const bool changed = strcmp(as_read, as_used) != 0;
    gs_say(job, "%s: %s%s%s%s", source->name, as_read,
           source->from_registers ? " between its first and last registers" : "",
           changed ? ", used as " : "", changed ? as_used : "");
    return GS_OK;
}

gs_status gs_source_coarsen(gs_pool *pool, const gs_source *fine, int64_t step, gs_source *coarse,
                            gs_error *error) {
    return sum_kept(pool, fine, &fine->calendar, &(gs_period){.step = step}, NULL, coarse, error);
}
