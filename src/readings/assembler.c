#include "src/readings/assembler.h"

#include "src/base/numeric.h"
#include "src/readings/bills.h"
#include "src/readings/error_codes.h"
#include "src/readings/intervals.h"

static void make_room(gs_assembler *assembler, int64_t count) {
    const int64_t had = assembler->capacity;
    assembler->intervals = gs_reserve(assembler->pool, assembler->intervals, &assembler->capacity,
                                      count + 1, sizeof(gs_interval));
    if (assembler->capacity == had)
        return;
    assembler->times =
        gs_resize(assembler->pool, assembler->times, assembler->capacity, sizeof(int64_t));
    assembler->own_steps =
        gs_resize(assembler->pool, assembler->own_steps, assembler->capacity, sizeof(int64_t));
}

gs_assembler gs_assembler_create(gs_pool *pool, const gs_timeline *timeline, gs_reading_rules rules,
                                 const gs_forms *forms, gs_repairs *repairs) {
    const int64_t steps = timeline->calendar.steps;
    gs_assembler assembler = {.pool = pool,
                              .timeline = *timeline,
                              .rules = rules,
                              .forms = forms,
                              .repairs = repairs,
                              .bounds = GS_NEW(pool, int64_t, steps + 1),
                              .kwh = GS_NEW(pool, double, steps),
                              .total = GS_NEW(pool, double, steps),
                              .covered = GS_NEW(pool, int32_t, steps)};
    for (int64_t t = 0; t <= steps; t++)
        assembler.bounds[t] = gs_step_time(&timeline->calendar, t);
    make_room(&assembler, steps);
    return assembler;
}

// Months differ in length, so one is not scaled up for holding fewer readings than another.
static double make_up_for_count(const gs_assembler *assembler, double sum, int64_t count) {
    const int64_t full = assembler->rules.full_count;
    if (assembler->timeline.calendar.kind != GS_STEP_MONTHS)
        return gs_repair_step(assembler->repairs, sum, count, full);
    return isnan(gs_whole_step(sum, count, full)) ? NAN : sum;
}

// A meter's only reading has no others to be judged by. If it will stand in its step as it was
// written, the join can judge it by the data sets.
static bool join_judges_code(const gs_assembler *assembler, const gs_reading *readings,
                             int64_t count) {
    if (!assembler->timeline.has_joined_step || count != 1)
        return false;
    const gs_form *form = &assembler->forms->items[readings->form];
    return !form->stamps && !form->count && form->unit == GS_KWH && form->multiplier == 1 &&
           !gs_float_rounds_code((float)readings->value);
}

// Use is rounded to a float first, as it may have been on its way here. Registers are converted
// after they are differenced, since their digits show a rollover.
static gs_interval_list convert(gs_assembler *assembler, const gs_reading *readings,
                                int64_t count) {
    const gs_timeline *timeline = &assembler->timeline;
    const bool cumulative = assembler->rules.cumulative;
    // What a meter used after --to must not decide what it used before.
    const gs_time_span known = {timeline->near.from, timeline->asked.until};
    const gs_code_limits limits =
        cumulative || !gs_may_repair(assembler->repairs, GS_ERROR_CODES) ||
                join_judges_code(assembler, readings, count)
            ? GS_NO_CODE_LIMITS
            : gs_find_code_limits(readings, count, assembler->forms, known);
    make_room(assembler, count);
    gs_interval *end = assembler->intervals;
    for (const gs_reading *at = readings; at < readings + count; at++) {
        if (at->time < timeline->first_time || at->time > timeline->last_time) {
            assembler->repairs->count[GS_STRAY_DATES] += !isnan(at->value);
            continue;
        }
        const gs_form *form = &assembler->forms->items[at->form];
        if (!gs_reading_is_in(timeline->near, at->time, form))
            continue;
        double value = cumulative ? at->value : (float)at->value * gs_form_scale(form);
        if (gs_is_beyond_limits(limits, value) && gs_is_error_code(at->value)) {
            assembler->repairs->count[GS_ERROR_CODES]++;
            value = GS_VOID;
        }
        if (form->count && assembler->rules.full_count && isfinite(value))
            value = make_up_for_count(assembler, value, form->count - 1);
        *end++ = (gs_interval){.value = value,
                               .start = at->time,
                               .seconds = (int32_t)form->seconds,
                               .position = (int32_t)(at - readings),
                               .form = at->form,
                               .offset = form->offset,
                               .channel = form->channel};
    }
    return (gs_interval_list){.items = assembler->intervals, .count = end - assembler->intervals};
}

// The hours for which a power holds, or 1 for energy. Daily exports often say kW and mean kWh.
static double hours_of(const gs_assembler *assembler, const gs_form *form, int64_t seconds) {
    const bool means_energy = form->flags & GS_UNIT_NAMED && seconds >= GS_DAY &&
                              !gs_is_within_days(&assembler->timeline.calendar);
    return gs_units[form->unit].energy == form->unit || means_energy ? 1
                                                                     : (double)seconds / GS_HOUR;
}

typedef struct {
    gs_assembler *assembler;
    int64_t step;    // the first that a later interval can touch
    int64_t reached; // time before this is not counted as covered again
} spreading;

// A void interval covers nothing, and marks its steps with NaN where no other has energy.
static void spread_one(spreading *self, double kwh, int64_t start, int64_t seconds) {
    gs_assembler *assembler = self->assembler;
    const int64_t *bounds = assembler->bounds, steps = assembler->timeline.calendar.steps;
    const int64_t end = start + seconds;
    while (self->step < steps && bounds[self->step + 1] <= start)
        self->step++;
    int64_t t = self->step;
    for (; t < steps && bounds[t] < end; t++) {
        const int64_t from = gs_max(start, bounds[t]), until = gs_min(end, bounds[t + 1]);
        if (kwh == GS_VOID) {
            assembler->covered[t] = assembler->covered[t] ? assembler->covered[t] : -1;
            continue;
        }
        assembler->kwh[t] +=
            until - from == seconds ? kwh : kwh * (double)(until - from) / (double)seconds;
        assembler->covered[t] = (int32_t)(gs_max(0, assembler->covered[t]) +
                                          gs_max(0, until - gs_max(from, self->reached)));
    }
    if (kwh == GS_VOID)
        return;
    assembler->repairs->count[GS_SPREAD_READINGS] += t > self->step + 1;
    self->reached = gs_max(self->reached, end);
}

// Leaves each step's energy in `assembler->kwh`: NaN if it is missing, or GS_VOID if it is lost.
static void spread(gs_assembler *assembler, const gs_interval_list *list) {
    const int64_t steps = assembler->timeline.calendar.steps, *bounds = assembler->bounds;
    memset(assembler->kwh, 0, (size_t)steps * sizeof *assembler->kwh);
    memset(assembler->covered, 0, (size_t)steps * sizeof *assembler->covered);
    spreading self = {.assembler = assembler, .reached = INT64_MIN};
    const int64_t spread_before = assembler->repairs->count[GS_SPREAD_READINGS];
    int64_t longest = 0;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++) {
        // Where the offset rises by just as much as a gap is long, no time has passed in the gap.
        const int64_t leap = item > list->items ? 60 * (item->offset - item[-1].offset) : 0;
        if (leap > 0 && item[-1].start + item[-1].seconds + leap == item->start)
            spread_one(&self, 0, item->start - leap, leap);
        spread_one(&self, item->value, item->start, item->seconds);
        longest = item->value == GS_VOID ? longest : gs_max(longest, item->seconds);
    }
    if (2 * (assembler->repairs->count[GS_SPREAD_READINGS] - spread_before) > list->count &&
        longest > GS_DAY)
        assembler->bill_days = (int16_t)gs_min(gs_ceil_div(longest, GS_DAY), 366);
    for (int64_t t = 0; t < steps; t++) {
        const int64_t covered = assembler->covered[t], length = bounds[t + 1] - bounds[t];
        if (covered < length)
            assembler->kwh[t] =
                covered > 0 ? gs_repair_step(assembler->repairs, assembler->kwh[t], covered, length)
                : covered   ? GS_VOID
                            : NAN;
    }
}

// Readings on a calendar of months that do not say which days they are for.
static bool go_whole_to_months(const gs_assembler *assembler, const gs_interval_list *list) {
    if (assembler->timeline.calendar.kind != GS_STEP_MONTHS || assembler->rules.cumulative ||
        list->unit < GS_DAY)
        return false;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++)
        if (gs_form_of(assembler, item)->stamps || gs_form_of(assembler, item)->seconds)
            return false;
    return true;
}

static void sum_to_months(gs_assembler *assembler, const gs_interval_list *list) {
    GS_SCRATCH(scratch);
    gs_dated *days = GS_NEW(scratch, gs_dated, list->count), *end = days;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++)
        if (item->value != GS_VOID)
            *end++ = (gs_dated){.value = item->value, .day = (int32_t)(item->start / GS_DAY)};
    gs_mark_among_bills(days, end - days, false);
    gs_sum_months(&assembler->timeline.calendar, false, days, end - days, assembler->repairs,
                  assembler->kwh);
}

// A mean power that goes whole to its month holds throughout that month.
static void turn_power_into_energy(const gs_assembler *assembler, gs_interval_list *list,
                                   bool whole_months) {
    const bool monthly = whole_months && list->count <= assembler->timeline.calendar.steps + 1;
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        const gs_form *form = gs_form_of(assembler, item);
        if (gs_units[form->unit].energy == form->unit)
            continue;
        const int64_t month = monthly ? gs_step_at(&assembler->timeline.calendar, item->start) : 0;
        item->value *= hours_of(assembler, form,
                                monthly ? assembler->bounds[month + 1] - assembler->bounds[month]
                                        : item->seconds);
    }
}

static bool assemble_channel(gs_assembler *assembler, gs_interval_list list,
                             gs_conflict *conflict) {
    gs_place_in_time(assembler, &list);
    const bool whole_months = go_whole_to_months(assembler, &list);
    if (!assembler->rules.cumulative)
        turn_power_into_energy(assembler, &list, whole_months);
    if (!gs_settle_repeats(assembler, &list, conflict))
        return false;
    if (assembler->rules.cumulative)
        gs_use_between_registers(assembler, &list);
    else if (!whole_months)
        gs_find_ends_of_use(assembler, &list);
    gs_note_open_steps(assembler, &list);
    (whole_months ? sum_to_months : spread)(assembler, &list);
    return true;
}

static float finite_or_missing(double kwh) {
    return fabsf((float)kwh) < INFINITY ? (float)kwh : NAN;
}

bool gs_assemble(gs_assembler *assembler, const gs_reading *readings, int64_t count, float *row,
                 gs_conflict *conflict) {
    const int64_t steps = assembler->timeline.calendar.steps;
    assembler->ends = (gs_register_ends){0};
    assembler->bill_days = 0;
    const gs_interval_list all = convert(assembler, readings, count);
    gs_sort_intervals(all.items, all.count);
    double *const total = assembler->total;
    for (int64_t t = 0; t < steps; t++)
        total[t] = NAN;
    for (gs_interval *first = all.items, *end; first < all.items + all.count; first = end) {
        for (end = first + 1; end < all.items + all.count && end->channel == first->channel;)
            end++;
        if (!assemble_channel(assembler, (gs_interval_list){first, end - first}, conflict))
            return false;
        const double *kwh = assembler->kwh;
        for (int64_t t = 0; t < steps; t++)
            total[t] = isnan(total[t]) ? kwh[t] : isnan(kwh[t]) ? total[t] : total[t] + kwh[t];
    }
    for (int64_t t = 0; t < steps; t++)
        row[t] = finite_or_missing(total[t]);
    return true;
}

bool gs_form_has_short_cut(const gs_assembler *assembler, const gs_form *form) {
    const gs_timeline *timeline = &assembler->timeline;
    if (timeline->has_ends || timeline->has_strays || form->count)
        return false;
    if (form->seconds)
        return timeline->in_phase && form->seconds == gs_step_of(&timeline->calendar);
    if (gs_is_within_days(&timeline->calendar))
        return timeline->in_phase;
    const bool of_power = hours_of(assembler, form, GS_DAY) != 1;
    return !form->stamps && !(of_power && timeline->calendar.kind == GS_STEP_MONTHS);
}

GS_VECTORISED static int32_t count_lone_readings(const float *row, int64_t steps) {
    int32_t lone = 0;
    for (int64_t t = 1; t + 1 < steps; t++)
        lone += !!isnan(row[t - 1]) & !isnan(row[t]) & !!isnan(row[t + 1]);
    return lone;
}

static bool has_longer_steps(const gs_assembler *assembler, const float *row) {
    const int64_t steps = assembler->timeline.calendar.steps;
    if (steps > 2 && !isnan(row[0]) && !isnan(row[1]) && !count_lone_readings(row, steps))
        return false;
    int64_t count = 0;
    for (int64_t t = 0; t < steps; t++) {
        assembler->times[count] = assembler->bounds[t];
        count += !isnan(row[t]);
    }
    return gs_own_steps(assembler->times, count, assembler->timeline.calendar.step_seconds,
                        assembler->own_steps);
}

bool gs_finish_short_cut(gs_assembler *assembler, const gs_form *form, float *row) {
    const gs_columns *calendar = &assembler->timeline.calendar;
    if (gs_may_hold_error_codes(row, calendar->steps, gs_form_scale(form)) ||
        (!form->seconds && gs_is_within_days(calendar) && has_longer_steps(assembler, row)))
        return false;
    const double scale = gs_form_scale(form);
    const double hours = hours_of(assembler, form, assembler->bounds[1] - assembler->bounds[0]);
    for (int64_t t = 0; (scale != 1 || hours != 1) && t < calendar->steps; t++)
        row[t] = finite_or_missing(row[t] * scale * hours);
    return true;
}
