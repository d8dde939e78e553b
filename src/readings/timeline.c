#include "src/readings/timeline.h"

#include "src/base/numeric.h"
#include "src/readings/strays.h"

// From the top: 32 bits of time, with the sign flipped so that it sorts, 29 of length, 2 for the
// stamps, and 1 for a time of day.
int64_t gs_time_mark(uint32_t time, const gs_form *form) {
    return (int64_t)((uint64_t)(time ^ 1u << 31) << 32 | form->seconds << 3 |
                     (unsigned)form->stamps << 1 | !!(form->flags & GS_CLOCK_WRITTEN));
}

static gs_form marked_form(int64_t mark) {
    return (gs_form){.seconds = gs_marked_seconds(mark),
                     .stamps = (uint32_t)mark >> 1 & 3,
                     .flags = mark & 1 ? GS_CLOCK_WRITTEN : 0};
}

static int64_t floor_to(int64_t time, int64_t origin, int64_t unit) {
    return origin + gs_floor_div(time - origin, unit) * unit;
}

int64_t gs_round_time(int64_t time, const gs_form *form, bool cumulative, int64_t origin,
                      int64_t unit) {
    if (unit < GS_DAY)
        return floor_to(time + unit / 2, origin, unit);
    if (cumulative) {
        const bool opens_day = form->flags & GS_CLOCK_WRITTEN && time % GS_DAY < GS_HOUR;
        return floor_to(opens_day ? time - GS_HOUR : time, origin, unit) + unit;
    }
    if (form->stamps == GS_UNSAID_STAMPS)
        return floor_to(time, origin, unit);
    return floor_to(form->stamps == GS_END_STAMPS ? time + GS_DAY / 2 : time, 0, GS_DAY);
}

gs_step_finder gs_step_finder_of(const gs_columns *calendar, const gs_form *form) {
    const int64_t step = calendar->step_seconds;
    const int64_t origin = calendar->start + (form->stamps == GS_END_STAMPS ? step : 0);
    // The reciprocal of one second does not fit; a second later, the largest fraction does as well.
    return step == 1 ? (gs_step_finder){origin - 1, UINT64_MAX}
                     : (gs_step_finder){origin, UINT64_MAX / (uint64_t)step + 1};
}

// What the marks have in common.
typedef struct {
    int64_t *times; // distinct
    int64_t count;
    bool any_length, any_stamps;
    bool any_long, any_open; // longer than a day; with stamps, but no length
    gs_form first, last;
} survey;

static survey survey_marks(gs_pool *pool, const gs_times_seen *seen) {
    survey all = {.times = GS_NEW(pool, int64_t, seen->mark_count),
                  .first = marked_form(seen->marks[0]),
                  .last = marked_form(seen->marks[seen->mark_count - 1])};
    for (int64_t i = 0; i < seen->mark_count; i++) {
        all.times[i] = gs_marked_time(seen->marks[i]);
        const gs_form form = marked_form(seen->marks[i]);
        all.any_length |= form.seconds != 0;
        all.any_stamps |= form.stamps != GS_UNSAID_STAMPS;
        all.any_long |= form.seconds > GS_DAY;
        all.any_open |= form.stamps != GS_UNSAID_STAMPS && !form.seconds;
    }
    all.count = gs_distinct_times(all.times, seen->mark_count);
    return all;
}

// One reading for each meter, as in a month's bills, shows no step.
static bool takes_step_of_data_sets(const gs_times_seen *seen, const survey *all) {
    return seen->joined && !all->any_length &&
           (seen->meters ? 2 * seen->readings < 3 * seen->meters : all->count == 1);
}

// Readings whose intervals are known can be spread over any step, so they take one that --step is
// made of.
static int64_t choose_step(gs_pool *pool, gs_times_seen *seen, const survey *all) {
    if (!seen->gap_count) {
        seen->gaps = gs_copy(pool, all->times, all->count, sizeof *all->times);
        seen->gap_count = gs_times_to_gaps(seen->gaps, all->count);
    }
    int64_t step = takes_step_of_data_sets(seen, all)
                       ? gs_step_of(seen->joined)
                       : gs_usual_step(seen->gaps, seen->gap_count, all->count);
    if (!all->any_length && !all->any_stamps)
        return step;
    step = gs_is_about_a_month(step) ? GS_MONTHLY : step;
    const int64_t asked = seen->asked.step == GS_MONTHLY ? GS_DAY : seen->asked.step;
    if (!asked || step == seen->asked.step)
        return step;
    const int64_t finer = gs_common_divisor(step == GS_MONTHLY ? GS_DAY : step, asked);
    return all->any_length || finer >= GS_DAY ? finer : step;
}

static bool all_in_phase(const survey *all, int64_t origin, int64_t step) {
    bool in_phase = true;
    for (int64_t i = 0; i < all->count; i++)
        in_phase &= (all->times[i] - origin) % step == 0;
    return in_phase;
}

// Steps of a day or more start at midnight. Shorter ones start at the first time if all others are
// in phase with it, and else on the clock's round times. So do ends such as 00:59 and 00:59:59.
static int64_t choose_origin(const survey *all, int64_t step) {
    const int64_t first = all->times[0];
    if (step == GS_MONTHLY || step >= GS_DAY)
        return gs_round_time(first, &all->first, false, 0, GS_DAY);
    const bool just_short = all->first.stamps == GS_END_STAMPS && step >= 5 * GS_MINUTE &&
                            step - first % step <= GS_MINUTE;
    return !just_short && all_in_phase(all, first, step) ? first : 0;
}

static gs_time_span span_of_reading(int64_t mark, bool cumulative, int64_t origin, int64_t step) {
    const gs_form form = marked_form(mark);
    const int64_t time = gs_marked_time(mark), unit = step == GS_MONTHLY ? GS_DAY : step;
    if (form.seconds)
        return (gs_time_span){time, time + form.seconds};
    const int64_t at = gs_round_time(time, &form, cumulative, origin, unit);
    if (cumulative || (form.stamps == GS_END_STAMPS && step == GS_MONTHLY))
        return (gs_time_span){at, at};
    return form.stamps == GS_END_STAMPS ? (gs_time_span){at - unit, at}
                                        : (gs_time_span){at, at + unit};
}

static gs_time_span span_of_all(const gs_times_seen *seen, const survey *all, int64_t origin,
                                int64_t step) {
    GS_SCRATCH(scratch);
    gs_time_span whole = {INT64_MAX, INT64_MIN};
    for (int64_t i = 0; i < seen->mark_count; i++) {
        const gs_time_span own = span_of_reading(seen->marks[i], seen->cumulative, origin, step);
        whole = (gs_time_span){gs_min(whole.from, own.from), gs_max(whole.until, own.until)};
    }
    // The outermost reading reaches further if the step there is a longer one.
    int64_t *steps = GS_NEW(scratch, int64_t, all->count);
    if (step == GS_MONTHLY || seen->cumulative || all->any_length ||
        !gs_own_steps(all->times, all->count, step, steps))
        return whole;
    whole.from -= all->first.stamps == GS_END_STAMPS ? steps[0] - step : 0;
    whole.until += all->last.stamps == GS_END_STAMPS ? 0 : steps[all->count - 2] - step;
    return whole;
}

// A register closes its month, so the months start after that of the first.
static gs_columns calendar_over(gs_time_span whole, bool cumulative, int64_t origin, int64_t step) {
    gs_columns calendar = {.kind = GS_STEP_SECONDS, .start = origin, .step_seconds = step};
    if (step == GS_MONTHLY)
        calendar = (gs_columns){.kind = GS_STEP_MONTHS};
    const int64_t first =
        cumulative ? gs_step_from(&calendar, whole.from) : gs_step_at(&calendar, whole.from);
    calendar.start = gs_step_time(&calendar, first);
    calendar.steps = gs_step_at(&calendar, whole.until - 1) + 1;
    return calendar;
}

// Times from 01:00 to midnight look like ends. At the offset +01:00, they may instead be the starts
// of a whole day in UTC.
static bool has_offset_of(const gs_forms *forms, int64_t seconds) {
    for (int64_t i = 0; i < forms->count; i++)
        if (forms->items[i].offset * GS_MINUTE == seconds)
            return true;
    return false;
}

static gs_status ask_for_stamps(const gs_times_seen *seen, const survey *all, int64_t step,
                                gs_error *error) {
    enum { LEAST_GAPS = 3, LONG_BILL = 50 * GS_DAY };
    if (seen->cumulative || all->any_length || all->any_stamps)
        return GS_OK;
    if (seen->gap_count >= LEAST_GAPS && seen->gaps[seen->gap_count / 3] > LONG_BILL)
        return GS_FAIL(error, "its readings lie months apart, so each must be spread over its own "
                              "days; give --stamps end if a date ends its period, as on a bill, or "
                              "else --stamps start");
    const int64_t first = all->times[0], last = all->times[all->count - 1];
    if (step != GS_MONTHLY && step <= GS_HOUR && first % GS_DAY == step && last % GS_DAY == 0 &&
        !has_offset_of(seen->forms, step))
        return GS_FAIL(error,
                       "its times run from %s to midnight, as if each marked the end of its "
                       "interval; if so, give --stamps end, and else --stamps start",
                       gs_format_time(first, true).text);
    return GS_OK;
}

gs_time_span gs_span_near(const gs_period *asked) {
    enum { MARGIN = 75 * GS_DAY };
    return (gs_time_span){asked->has_from ? asked->from - MARGIN : INT64_MIN,
                          asked->has_until ? asked->until + MARGIN : INT64_MAX};
}

static bool reach_far(const gs_times_seen *seen, const survey *all, int64_t step) {
    return step == GS_MONTHLY ? all->any_open || seen->cumulative : all->any_open && step >= GS_DAY;
}

bool gs_readings_reach_far(gs_times_seen *seen) {
    GS_SCRATCH(scratch);
    gs_times_seen own = *seen;
    const survey all = survey_marks(scratch, &own);
    return reach_far(&own, &all, choose_step(scratch, &own, &all));
}

// One reading for each meter shows no gaps, but a month's bills lie on many days.
static bool are_mostly_bills(const gs_times_seen *seen, const survey *all) {
    return takes_step_of_data_sets(seen, all)
               ? all->times[all->count - 1] - all->times[0] >= GS_WEEK
               : seen->gap_count && seen->gaps[seen->gap_count / 2] >= GS_SHORTEST_MONTH;
}

static void describe_readings(const gs_times_seen *seen, const survey *all, int64_t step,
                              gs_timeline *timeline) {
    const bool in_days = step == GS_MONTHLY || step >= GS_DAY;
    timeline->asked = seen->asked;
    timeline->near = reach_far(seen, all, step) ? GS_ALL_TIME : gs_span_near(&seen->asked);
    timeline->first_time = all->times[0];
    timeline->last_time = all->times[all->count - 1];
    timeline->mostly_bills = step == GS_MONTHLY || are_mostly_bills(seen, all);
    timeline->has_ends = seen->cumulative || (in_days && (all->any_long || all->any_open));
    timeline->is_joined = seen->joined;
    timeline->has_joined_step = seen->joined && step == gs_step_of(seen->joined);
}

gs_status gs_timeline_find(gs_times_seen *seen, gs_timeline *timeline, int64_t *stray,
                           gs_error *error) {
    GS_SCRATCH(scratch);
    *timeline = (gs_timeline){0};
    seen->mark_count = gs_distinct_times(seen->marks, seen->mark_count);
    if ((*stray = gs_drop_strays(seen, timeline)) >= 0)
        return GS_FAIL(error,
                       "%s lies more than 5 years from the other dates; correct it, or choose a "
                       "period with --from or --to",
                       gs_format_time(*stray, false).text);
    const survey all = survey_marks(scratch, seen);
    const int64_t step = choose_step(scratch, seen, &all), origin = choose_origin(&all, step);
    GS_TRY(ask_for_stamps(seen, &all, step, error));
    timeline->calendar =
        calendar_over(span_of_all(seen, &all, origin, step), seen->cumulative, origin, step);
    // Registers or bills at one time close the step before them, which a data set's last ones open.
    if (seen->joined && !timeline->calendar.steps) {
        timeline->calendar.start = gs_step_time(&timeline->calendar, -1);
        timeline->calendar.steps = 1;
    }
    describe_readings(seen, &all, step, timeline);
    timeline->in_phase = step != GS_MONTHLY && all_in_phase(&all, origin, step);
    if (timeline->calendar.steps > GS_MOST_STEPS)
        return GS_FAIL(error, "the readings span %s, and the limit is %d steps; split the period",
                       gs_columns_describe(scratch, &timeline->calendar), GS_MOST_STEPS);
    if (timeline->calendar.steps < 1)
        return GS_FAIL(error, "%s at one time show no use; two times are the least",
                       seen->cumulative ? "registers" : "bills that end");
    return GS_OK;
}
