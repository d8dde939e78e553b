#include "src/readings/seams.h"

#include "src/base/numeric.h"
#include "src/readings/registers.h"

#include <math.h>

// NaN unless they are one meter's, and a step apart.
static double use_between(const gs_end_register *before, const gs_end_register *after,
                          gs_repairs *repairs) {
    if (after->time - before->time != before->step)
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
    return (float)((float)gs_use_within_limits(before->value, after->value, most, repairs) *
                   before->kwh);
}

static void fill_steps(const gs_columns *calendar, const gs_end_register *before,
                       const gs_end_register *after, gs_repairs *repairs, float *row) {
    const int64_t from = (int64_t)before->time, until = (int64_t)after->time;
    const double use = use_between(before, after, repairs);
    for (int64_t t = gs_max(0, gs_step_at(calendar, from)), start;
         t < calendar->steps && (start = gs_step_time(calendar, t)) < until; t++) {
        const int64_t end = gs_step_time(calendar, t + 1);
        const int64_t part = isnan(use) ? 0 : gs_min(end, until) - gs_max(start, from);
        const gs_end_register *open[] = {start < from ? before : NULL, end > until ? after : NULL};
        double kwh = part ? use * ((double)part / (double)(until - from)) : 0;
        int64_t covered = part;
        for (int side = 0; side < 2; side++) {
            kwh += open[side] ? open[side]->open_kwh : 0;
            covered += open[side] ? (int64_t)open[side]->open_seconds : 0;
        }
        const float whole =
            covered ? (float)gs_repair_step(repairs, kwh, covered, end - start) : NAN;
        if (isfinite(whole) && (isnan(row[t]) || covered > part))
            row[t] = whole;
    }
}

void gs_close_seam(const gs_columns *calendar, gs_register_ends *ends,
                   const gs_register_ends *later, gs_repairs *repairs, float *row) {
    const gs_end_register before = ends->last;
    if (before.step > 0 && later->first.step > 0 && later->first.time >= before.time)
        fill_steps(calendar, &before, &later->first, repairs, row);
    if (ends->first.step == 0)
        ends->first = later->first;
    if (later->last.step == 0 || (before.step > 0 && later->last.time < before.time))
        return;
    // A short period says little about how the meter rises.
    ends->last = later->last;
    ends->last.usual_rise = fmax(before.usual_rise, later->last.usual_rise);
    ends->last.utmost_rise = fmax(before.utmost_rise, later->last.utmost_rise);
}

static void add_open_steps(const gs_columns *fine, const float *row, int64_t first, int64_t end,
                           gs_end_register *to) {
    for (int64_t t = first; t < end; t++)
        if (!isnan(row[t])) {
            to->open_kwh += row[t];
            to->open_seconds += (double)(gs_step_time(fine, t + 1) - gs_step_time(fine, t));
        }
}

void gs_note_open_steps(const gs_columns *fine, const float *row, int64_t first, int64_t end,
                        const gs_columns *coarse, gs_register_ends *ends) {
    const int64_t from = (int64_t)ends->first.time, until = (int64_t)ends->last.time;
    const int64_t first_ends = gs_step_time(coarse, gs_step_at(coarse, from - 1) + 1);
    const int64_t last_starts = gs_step_time(coarse, gs_step_at(coarse, until));
    if (ends->first.step > 0)
        add_open_steps(fine, row, gs_max(first, gs_step_at(fine, from - 1) + 1),
                       gs_min(end, gs_step_at(fine, first_ends)), &ends->first);
    if (ends->last.step > 0)
        add_open_steps(fine, row, gs_max(first, gs_step_at(fine, last_starts)),
                       gs_min(end, gs_step_at(fine, until)), &ends->last);
}

static bool is_seconds(double number) {
    return number >= 0 && number <= 0x1p33;
}

static bool is_sound(const gs_end_register *end) {
    return is_seconds(end->time) && is_seconds(end->step) && is_seconds(end->open_seconds);
}

bool gs_ends_are_sound(const gs_register_ends *ends) {
    return is_sound(&ends->first) && is_sound(&ends->last);
}
