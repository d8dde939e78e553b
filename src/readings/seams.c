#include "src/readings/seams.h"

#include "src/base/numeric.h"
#include "src/readings/registers.h"
#include "src/readings/steps.h"

#include <math.h>

static bool exists(const gs_end_register *end) {
    return end->step > 0;
}

static bool is_register(const gs_end_register *end) {
    return end->kind < GS_END_OF_USE;
}

static bool holds_open_bill(const gs_end_register *end) {
    return exists(end) && end->kind == GS_END_OF_BILLS && !isnan(end->value);
}

int gs_count_open_bills(const gs_register_ends *ends) {
    return holds_open_bill(&ends->first) + holds_open_bill(&ends->last);
}

static int64_t step_at_end(const gs_columns *calendar, const gs_end_register *end) {
    return gs_step_at(calendar, (int64_t)end->time);
}

bool gs_ends_cut_step(const gs_columns *calendar, const gs_register_ends *ends, int64_t step) {
    return (ends->first.open_seconds > 0 && step_at_end(calendar, &ends->first) == step) ||
           (ends->last.open_seconds > 0 && step_at_end(calendar, &ends->last) == step);
}

// NaN unless they are one meter's, and follow one another.
static double use_between_registers(const gs_end_register *before, const gs_end_register *after,
                                    gs_repairs *repairs) {
    if (before->kind == GS_STEPPED_REGISTER
            ? after->time - before->time != before->step
            : before->kind == GS_MONTHLY_REGISTER && after->kind != GS_MONTHLY_REGISTER)
        return NAN;
    if (before->kwh != after->kwh) {
        repairs->count[GS_REGISTER_JUMPS]++;
        return NAN;
    }
    gs_rise_limits most = {fmax(before->usual_rise, after->usual_rise),
                           fmax(before->utmost_rise, after->utmost_rise)};
    most.utmost = before->doubtful != 0 || after->doubtful != 0 ? most.usual : most.utmost;
    most = (gs_rise_limits){most.usual > 0 ? most.usual : INFINITY,
                            most.utmost > 0 ? most.utmost : INFINITY};
    return (float)gs_use_within_limits(before->value, after->value, most, repairs) * before->kwh;
}

// NaN if it is unknown.
static double use_between(const gs_end_register *before, const gs_end_register *after,
                          gs_repairs *repairs) {
    if (after->time == before->time)
        return NAN;
    if (is_register(before) && is_register(after))
        return use_between_registers(before, after, repairs);
    if (before->kind == GS_END_OF_BILLS && after->kind == GS_END_OF_BILLS)
        return holds_open_bill(after) ? after->value : before->value;
    repairs->count[GS_UNJOINED_METERS] += is_register(before) || is_register(after) ||
                                          holds_open_bill(before) || holds_open_bill(after);
    return NAN;
}

static void set_open_step(gs_end_register *end, double kwh, int64_t seconds) {
    end->open_kwh = kwh;
    end->open_seconds = (double)seconds;
}

// Spreads the use between two periods, and completes the steps that they cut.
static void fill_steps(const gs_columns *calendar, gs_register_ends *earlier,
                       gs_register_ends *later, gs_repairs *repairs, float *row) {
    const gs_end_register before = earlier->last, after = later->first;
    const int64_t from = (int64_t)before.time, until = (int64_t)after.time;
    const double use = use_between(&before, &after, repairs);
    if (before.kind == GS_MONTHLY_REGISTER && !isnan(use)) {
        const int64_t t = gs_step_at(calendar, until - 1);
        if (t >= 0 && t < calendar->steps && isnan(row[t]) && isfinite((float)use))
            row[t] = (float)use;
        return;
    }
    for (int64_t t = gs_max(0, gs_step_at(calendar, from)), start;
         t < calendar->steps && (start = gs_step_time(calendar, t)) < until; t++) {
        const int64_t end = gs_step_time(calendar, t + 1);
        const int64_t part = isnan(use) ? 0 : gs_min(end, until) - gs_max(start, from);
        double kwh = !part                  ? 0
                     : part == until - from ? use
                                            : use * (double)part / (double)(until - from);
        int64_t covered = part;
        const gs_end_register *open[] = {start < from ? &before : NULL,
                                         end > until ? &after : NULL};
        for (int side = 0; side < 2; side++) {
            kwh += open[side] ? open[side]->open_kwh : 0;
            covered += open[side] ? (int64_t)open[side]->open_seconds : 0;
        }
        const float whole =
            covered ? (float)gs_repair_step(repairs, kwh, covered, end - start) : NAN;
        if (isfinite(whole) && (isnan(row[t]) || covered > part))
            row[t] = whole;
        // The step may still be cut short by the outer ends.
        if (earlier->first.time > (double)start)
            set_open_step(&earlier->first, kwh, covered);
        if (later->last.time < (double)end)
            set_open_step(&later->last, kwh, covered);
    }
}

// A period with one reading does not show that it is a bill, but a long gap to another bill does.
// `other` is the end across that gap.
static bool turns_out_a_bill(const gs_end_register *lone, const gs_end_register *other) {
    if (lone->billed_time == 0 || is_register(lone) != is_register(other) ||
        fabs(lone->time - other->time) < GS_WEEK)
        return false;
    return is_register(lone) ? other->kind != GS_STEPPED_REGISTER
                             : other->kind == GS_END_OF_BILLS || other->billed_time > 0;
}

// Takes the reading out of the row, where it stood for the use of one step.
static void make_a_bill(const gs_columns *calendar, gs_register_ends *lone,
                        const gs_end_register *other, float *row) {
    const double time = lone->first.billed_time;
    const double kind = is_register(other) ? other->kind : GS_END_OF_BILLS;
    if (!is_register(other)) {
        const int64_t step = step_at_end(calendar, &lone->first);
        if (step >= 0 && step < calendar->steps)
            row[step] = NAN;
        (time == lone->last.time ? &lone->last : &lone->first)->value = NAN;
    }
    for (int side = 0; side < 2; side++) {
        gs_end_register *end = side ? &lone->last : &lone->first;
        end->time = time;
        end->kind = kind;
        set_open_step(end, 0, 0);
    }
}

static bool loses_a_step(const gs_columns *calendar, const gs_end_register *before,
                         const gs_end_register *after, const float *row) {
    const int64_t step = step_at_end(calendar, before);
    return before->open_seconds > 0 && after->open_seconds > 0 &&
           step == step_at_end(calendar, after) && step >= 0 && step < calendar->steps &&
           isnan(row[step]) &&
           before->open_seconds + after->open_seconds >=
               (double)(gs_step_time(calendar, step + 1) - gs_step_time(calendar, step));
}

bool gs_close_seam(const gs_columns *calendar, gs_register_ends *ends, gs_register_ends later,
                   gs_repairs *repairs, float *row) {
    if (!exists(&ends->last) || !exists(&later.first)) {
        *ends = exists(&ends->last) ? *ends : later;
        return true;
    }
    if (turns_out_a_bill(&later.first, &ends->last))
        make_a_bill(calendar, &later, &ends->last, row);
    if (turns_out_a_bill(&ends->last, &later.first))
        make_a_bill(calendar, ends, &later.first, row);
    const gs_end_register before = ends->last;
    if (later.first.time >= before.time)
        fill_steps(calendar, ends, &later, repairs, row);
    if (later.last.time < before.time)
        return true;
    // A short period says little about how the meter rises.
    ends->last = later.last;
    ends->last.usual_rise = fmax(before.usual_rise, later.last.usual_rise);
    ends->last.utmost_rise = fmax(before.utmost_rise, later.last.utmost_rise);
    ends->first.billed_time = ends->last.billed_time = 0;
    return later.first.time >= before.time || later.last.time == before.time ||
           !loses_a_step(calendar, &before, &later.first, row);
}

gs_register_ends gs_ends_of_calendar(const gs_columns *calendar) {
    const gs_end_register end = {.value = NAN, .step = GS_DAY, .kind = GS_END_OF_USE};
    gs_register_ends ends = {end, end};
    ends.first.time = (double)gs_max(0, calendar->start);
    ends.last.time = (double)gs_step_time(calendar, calendar->steps);
    return ends;
}

// Adds the steps that lie wholly between two times.
static void add_open_steps(const gs_columns *fine, const float *row, int64_t from, int64_t until,
                           gs_end_register *to) {
    const int64_t end = gs_min(fine->steps, gs_step_at(fine, until));
    for (int64_t t = gs_max(0, gs_step_from(fine, from)); t < end; t++)
        if (!isnan(row[t])) {
            to->open_kwh += row[t];
            to->open_seconds += (double)(gs_step_time(fine, t + 1) - gs_step_time(fine, t));
        }
}

static bool holds_any(const float *row, int64_t steps) {
    for (int64_t t = 0; t < steps; t++)
        if (!isnan(row[t]))
            return true;
    return false;
}

void gs_resample_ends(const gs_columns *fine, const float *row, const gs_columns *kept,
                      const gs_columns *coarse, gs_register_ends *ends) {
    const gs_register_ends edges = gs_ends_of_calendar(kept);
    const int64_t start = kept->start, end = gs_step_time(kept, kept->steps);
    if (!exists(&ends->first) && holds_any(row, fine->steps))
        *ends = edges;
    if (!exists(&ends->first) || ends->last.time < (double)start ||
        ends->first.time > (double)end) {
        *ends = (gs_register_ends){0};
        return;
    }
    if (start > fine->start && ends->first.time < (double)start)
        ends->first = edges.first;
    if (end < gs_step_time(fine, fine->steps) && ends->last.time > (double)end)
        ends->last = edges.last;
    const int64_t from = (int64_t)ends->first.time, until = (int64_t)ends->last.time;
    add_open_steps(fine, row, gs_max(from, start),
                   gs_min(end, gs_step_time(coarse, gs_step_from(coarse, from))), &ends->first);
    add_open_steps(fine, row, gs_max(start, gs_step_time(coarse, gs_step_at(coarse, until))),
                   gs_min(until, end), &ends->last);
}

static bool is_seconds(double number) {
    return number >= 0 && number <= 0x1p33;
}

static bool is_sound(const gs_end_register *end) {
    return is_seconds(end->time) && is_seconds(end->step) && is_seconds(end->open_seconds) &&
           is_seconds(end->billed_time) && end->kind >= 0 && end->kind <= GS_END_OF_BILLS;
}

bool gs_ends_are_sound(const gs_register_ends *ends) {
    return is_sound(&ends->first) && is_sound(&ends->last);
}
