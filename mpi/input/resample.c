#include "input/resample.h"

#include "base/numeric.h"
#include "readings/bills.h"
#include "readings/period.h"

#include <math.h>
#include <string.h>

typedef struct {
    int64_t width_before, steps;
    gs_calendar before, after;
    int64_t *first; // of the old steps, for each new one and the end; may lie outside the old ones
    float *row;
} regrouping;

static float sum_of_step(const regrouping *plan, const float *old, int64_t step) {
    const int64_t first = plan->first[step], end = plan->first[step + 1];
    double sum = 0;
    int64_t observed = 0;
    for (int64_t t = gs_max(first, 0); t < gs_min(end, plan->width_before); t++) {
        sum += isnan(old[t]) ? 0 : old[t];
        observed += !isnan(old[t]);
    }
    const float whole = (float)gs_whole_step(sum, observed, end - first);
    return isinf(whole) ? NAN : whole;
}

static int32_t step_holding(const regrouping *plan, int64_t old_step) {
    int32_t step = 0;
    while (step + 1 < plan->steps && plan->first[step + 1] <= old_step)
        step++;
    return step;
}

static void sum_bills(const regrouping *plan, const float *days) {
    GS_SCRATCH(scratch);
    gs_bill *bills = GS_NEW(scratch, gs_bill, plan->width_before), *end = bills;
    for (int64_t t = 0; t < plan->width_before; t++)
        if (!isnan(days[t]))
            *end++ = (gs_bill){days[t], gs_step_time(&plan->before, t), step_holding(plan, t)};
    double *months = GS_NEW(scratch, double, plan->steps);
    gs_sum_bills(&plan->after, false, bills, end - bills, months);
    for (int64_t t = 0; t < plan->steps; t++)
        plan->row[t] = (float)months[t];
}

static void regroup_meter(const regrouping *plan, gs_meter *meter, const float *old) {
    // At this point, only a meter that is read monthly is marked so.
    if (meter->too_sparse && plan->after.kind == GS_STEP_MONTHS) {
        sum_bills(plan, old);
        meter->too_sparse = false;
    } else {
        for (int64_t t = 0; t < plan->steps; t++)
            plan->row[t] = sum_of_step(plan, old, t);
    }
    gs_meter_take_stock(meter, plan->row, plan->steps);
    meter->onset = step_holding(plan, meter->onset);
}

// The new rows are no longer than the old, so they can take their place.
static gs_status regroup_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    const regrouping *plan = self;
    for (int64_t i = 0; i < block->count; i++) {
        regroup_meter(plan, &block->meters[i], block->values + i * plan->width_before);
        memcpy(block->values + i * plan->steps, plan->row, (size_t)plan->steps * sizeof(float));
    }
    return GS_OK;
}

// The first step that starts at this time or later.
static int64_t step_from(const gs_calendar *calendar, int64_t time) {
    return gs_step_at(calendar, time - 1) + 1;
}

static gs_source regroup(gs_pool *pool, const gs_source *old, const gs_calendar *calendar) {
    regrouping *plan = GS_NEW(pool, regrouping, 1);
    *plan = (regrouping){old->width,
                         calendar->steps,
                         old->calendar,
                         *calendar,
                         GS_NEW(pool, int64_t, calendar->steps + 1),
                         GS_NEW(pool, float, calendar->steps)};
    for (int64_t t = 0; t <= calendar->steps; t++)
        plan->first[t] = step_from(&old->calendar, gs_step_time(calendar, t));
    gs_source source = gs_source_filter(pool, old, regroup_block, plan);
    source.calendar = *calendar;
    source.width = calendar->steps;
    return source;
}

gs_status gs_source_crop(gs_pool *pool, const gs_source *whole, int64_t from, int64_t until,
                         gs_source *part, gs_error *error) {
    gs_calendar calendar = whole->calendar;
    if (calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(error, "%s: a table of features has no dates for --from and --to",
                       whole->name);
    const int64_t first = gs_max(0, step_from(&calendar, from));
    calendar.steps = gs_min(calendar.steps, step_from(&calendar, until)) - first;
    calendar.start = gs_step_time(&calendar, first);
    if (calendar.steps < 1)
        return GS_FAIL(error, "%s: it holds %s, and none of that lies between --from and --to",
                       whole->name, gs_calendar_describe(pool, &whole->calendar));
    *part = regroup(pool, whole, &calendar);
    return GS_OK;
}

gs_status gs_source_coarsen(gs_pool *pool, const gs_source *fine, int64_t step, gs_source *coarse,
                            gs_error *error) {
    const gs_calendar *old = &fine->calendar;
    if (step == gs_step_of(old)) {
        *coarse = *fine;
        return GS_OK;
    }
    if (old->kind != GS_STEP_SECONDS || (step == GS_MONTHLY ? GS_DAY : step) % old->step_seconds)
        return GS_FAIL(error, "%s: it holds %s, which cannot be summed to steps of %s", fine->name,
                       gs_calendar_describe(pool, old), gs_step_name(pool, step));
    const gs_date day = gs_time_date(old->start);
    const int64_t unit = gs_min(step, GS_DAY);
    gs_calendar calendar =
        step == GS_MONTHLY
            ? (gs_calendar){GS_STEP_MONTHS, 0, gs_date_time((gs_date){day.year, day.month, 1})}
            : (gs_calendar){GS_STEP_SECONDS, 0, gs_floor_div(old->start, unit) * unit, step};
    calendar.steps = gs_step_at(&calendar, gs_step_time(old, old->steps - 1)) + 1;
    *coarse = regroup(pool, fine, &calendar);
    return GS_OK;
}
