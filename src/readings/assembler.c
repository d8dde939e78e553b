#include "src/readings/assembler.h"

#include "src/base/numeric.h"
#include "src/readings/bills.h"
#include "src/readings/error_codes.h"
#include "src/readings/registers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_OWN_STEPS = 6 };

typedef struct {
    gs_reading reading;
    int32_t step, position;
    int32_t day; // on a monthly grid, where it tells bills apart; else 0
} placed;

gs_status gs_assembler_create(gs_pool *pool, const gs_columns *grid, bool cumulative, gs_unit unit,
                              gs_assembler *assembler, gs_error *error) {
    if (grid->steps > GS_MOST_STEPS)
        return GS_FAIL(error, "the readings span %s, and the limit is %d steps; split the period",
                       gs_columns_describe(pool, grid), GS_MOST_STEPS);
    if (cumulative && grid->steps < 2)
        return GS_FAIL(error, "registers at one time show no use; two times are the least");
    const bool of_power = gs_units[unit].energy != unit && gs_grid_within_days(grid);
    const double hours = of_power ? (double)grid->step_seconds / 3600 : 1;
    *assembler = (gs_assembler){*grid,
                                *grid,
                                cumulative,
                                unit,
                                of_power,
                                gs_units[unit].kwh * hours,
                                GS_NEW(pool, double, grid->steps),
                                GS_NEW(pool, int32_t, grid->steps)};
    // A day's register closes that day, while one with a time of day opens the step after it.
    assembler->calendar.steps -= cumulative;
    if (cumulative && !gs_grid_within_days(grid))
        assembler->calendar.start = gs_step_time(grid, 1);
    return GS_OK;
}

// The nights on which clocks go back in Europe, in North America and in Australasia.
static bool clocks_may_go_back(int64_t time) {
    const gs_date date = gs_time_date(time);
    const bool in_the_week = (date.month == 10 && date.day >= 25) ||
                             ((date.month == 11 || date.month == 4) && date.day <= 7);
    const int64_t hour = time % GS_DAY / 3600;
    return in_the_week && gs_weekday(time) == 6 && hour >= 1 && hour <= 3;
}

static bool in_repeated_hour(const gs_columns *grid, const gs_reading *a, const gs_reading *b) {
    if (!gs_grid_within_days(grid) || a->time != b->time)
        return false;
    return a->offset != b->offset || (!a->offset && clocks_may_go_back(a->time));
}

static int by_step_and_content(const void *left, const void *right) {
    const placed *a = left, *b = right;
    if (a->step != b->step)
        return GS_ORDER(a->step, b->step);
    if (a->day != b->day)
        return GS_ORDER(a->day, b->day);
    if (a->reading.offset != b->reading.offset)
        return GS_ORDER(b->reading.offset, a->reading.offset);
    if (a->reading.value != b->reading.value)
        return GS_ORDER(a->reading.value, b->reading.value);
    return GS_ORDER(a->position, b->position);
}

// Sorting makes the result independent of the readings' order.
static placed *sort_readings(gs_pool *pool, const gs_columns *grid, const gs_reading *readings,
                             const int32_t *steps, int64_t *count) {
    placed *sorted = GS_NEW(pool, placed, *count), *end = sorted;
    for (int32_t i = 0; i < *count; i++)
        if (!isnan(readings[i].value))
            *end++ =
                (placed){readings[i], steps[i], i,
                         grid->kind == GS_STEP_MONTHS ? (int32_t)(readings[i].time / GS_DAY) : 0};
    qsort(sorted, (size_t)(*count = end - sorted), sizeof *sorted, by_step_and_content);
    return sorted;
}

static bool settle_bills(const gs_assembler *assembler, const placed *sorted, int64_t count,
                         gs_conflict *conflict) {
    GS_SCRATCH(scratch);
    gs_dated *list = GS_NEW(scratch, gs_dated, count), *end = list;
    for (const placed *at = sorted; at < sorted + count; at++) {
        if (at == sorted || at[-1].day != at->day) {
            *end++ = (gs_dated){at->reading.value, at->day};
        } else if (at[-1].reading.value != at->reading.value) {
            *conflict = (gs_conflict){at[-1].position, at->position};
            return false;
        }
    }
    gs_mark_among_bills(list, end - list, assembler->cumulative);
    gs_sum_months(&assembler->grid, assembler->cumulative, list, end - list, assembler->values);
    return true;
}

static bool settle_shared_steps(const gs_assembler *assembler, const gs_reading *readings,
                                const int32_t *steps, int64_t count, gs_conflict *conflict) {
    GS_SCRATCH(scratch);
    const placed *sorted = sort_readings(scratch, &assembler->grid, readings, steps, &count),
                 *end = sorted + count;
    if (assembler->grid.kind == GS_STEP_MONTHS)
        return settle_bills(assembler, sorted, count, conflict);
    bool doubled = false;
    for (const placed *at = sorted; at < end; at++) {
        if (at == sorted || at[-1].step != at->step) {
            assembler->values[at->step] = at->reading.value;
            assembler->reading[at->step] = at->position;
            doubled = false;
            continue;
        }
        const gs_reading *before = &at[-1].reading, *again = &at->reading;
        const bool repeated_hour = in_repeated_hour(&assembler->grid, before, again);
        if (before->value == again->value && (before->offset == again->offset || !repeated_hour))
            continue;
        *conflict = (gs_conflict){at[-1].position, at->position};
        if (doubled || !repeated_hour)
            return false;
        doubled = true;
        assembler->values[at->step] += assembler->cumulative ? 0 : again->value;
    }
    return true;
}

// Where the offset rises by just as much as a gap is long, no time has passed in the gap.
static void fill_skipped_hour(const gs_assembler *assembler, const gs_reading *readings) {
    for (int64_t step = 0, before = -1; step < assembler->grid.steps; step++) {
        if (isnan(assembler->values[step]))
            continue;
        if (before >= 0 && (step - before - 1) * assembler->grid.step_seconds ==
                               60 * (readings[assembler->reading[step]].offset -
                                     readings[assembler->reading[before]].offset))
            while (++before < step)
                assembler->values[before] = assembler->cumulative ? assembler->values[step] : 0;
        before = step;
    }
}

// What laying readings on their steps showed.
typedef struct {
    bool shared_step, offsets;
} layout_facts;

static layout_facts lay_out(const gs_assembler *assembler, const gs_reading *readings,
                            const int32_t *steps, int64_t count) {
    double *const values = assembler->values;
    int32_t *const reading = assembler->reading;
    // All bits set make a NaN of a double, and -1 of an integer.
    memset(values, 0xff, (size_t)assembler->grid.steps * sizeof *values);
    memset(reading, 0xff, (size_t)assembler->grid.steps * sizeof *reading);
    int32_t all_vacant = -1, any_offset = 0;
    for (int32_t i = 0; i < count; i++) {
        all_vacant &= reading[steps[i]];
        any_offset |= readings[i].offset;
        reading[steps[i]] = i;
        values[steps[i]] = readings[i].value;
    }
    return (layout_facts){all_vacant >= 0, any_offset && gs_grid_within_days(&assembler->grid)};
}

bool gs_assembly_is_plain(const gs_assembler *assembler, const gs_reading *readings,
                          const int32_t *steps, int64_t count) {
    const layout_facts facts = lay_out(assembler, readings, steps, count);
    return !facts.shared_step && !facts.offsets && !assembler->cumulative;
}

// Readings in two adjacent steps show that the meter's own step is not longer than the grid's.
static bool keeps_step(const float *row, int64_t steps) {
    for (int64_t t = 1; t < steps; t++)
        if (!isnan(row[t - 1]) && !isnan(row[t]))
            return true;
    return false;
}

bool gs_row_is_plain(const gs_assembler *assembler, const float *row) {
    const gs_columns *grid = &assembler->grid;
    return grid->kind == GS_NAMED_COLUMNS ||
           (!gs_may_hold_error_codes(row, grid->steps) &&
            (!gs_grid_within_days(grid) || keeps_step(row, grid->steps)));
}

void gs_assembler_drop_codes(gs_assembler *assembler, gs_reading *readings, int64_t count) {
    // Any meter may use 1 kWh or draw 1 kW, so in Wh or W the smallest codes are real readings.
    if (!assembler->cumulative)
        assembler->found.error_codes +=
            gs_drop_error_codes(readings, count, 1 / gs_units[assembler->unit].kwh);
}

// How many steps of the grid make one of this meter's: more than one if most of its readings lie
// that far apart, and none lies between.
static int64_t own_stride(const gs_assembler *assembler, int64_t first) {
    int64_t stride = assembler->grid.steps, at_stride = 0, gaps = 0;
    for (int64_t t = first + 1, before = first; t < assembler->grid.steps && stride > 1; t++) {
        if (isnan(assembler->values[t]))
            continue;
        at_stride = t - before < stride ? 1 : at_stride + (t - before == stride);
        stride = gs_min(stride, t - before);
        before = t;
        gaps++;
    }
    const int64_t seconds = stride * assembler->grid.step_seconds;
    if (stride == 1 || GS_DAY % seconds || 2 * at_stride <= gaps ||
        (gaps < LEAST_OWN_STEPS && seconds < GS_DAY))
        return 1;
    for (int64_t t = first; t < assembler->grid.steps; t++)
        if (!isnan(assembler->values[t]) && (t - first) % stride)
            return 1;
    return stride;
}

static void difference(gs_assembler *assembler, int64_t count) {
    assembler->found.meters_of_registers++;
    assembler->found.like_use += gs_registers_look_like_use(assembler->values, count);
    assembler->found.error_codes += gs_difference_registers(assembler->values, count);
}

// Shares each use of a meter with a longer step evenly among the steps that it covers. False if the
// meter's step is the grid's.
static bool spread_longer_steps(gs_assembler *assembler, float *row) {
    int64_t first = 0;
    while (first < assembler->grid.steps && isnan(assembler->values[first]))
        first++;
    const int64_t stride = gs_grid_within_days(&assembler->grid) ? own_stride(assembler, first) : 1;
    if (stride == 1)
        return false;
    double *const values = assembler->values;
    int64_t count = 0;
    for (int64_t t = first; t < assembler->grid.steps; t += stride)
        values[count++] = values[t];
    if (assembler->cumulative)
        difference(assembler, count--);
    const double parts = assembler->of_power ? 1 : (double)stride;
    for (int64_t t = 0; t < assembler->calendar.steps; t++) {
        const int64_t own = gs_floor_div(t - first, stride);
        row[t] = own >= 0 && own < count ? (float)((float)values[own] / parts) : NAN;
    }
    return true;
}

// Puts the use between monthly registers among daily ones on the day of the later one, as a bill
// would be. False for any other meter.
static bool difference_monthly_registers(gs_assembler *assembler, float *row) {
    const int64_t days = assembler->calendar.steps;
    if (!assembler->cumulative || gs_step_of(&assembler->grid) != GS_DAY)
        return false;
    double *const values = assembler->values;
    int64_t observed = 0, count = !isnan(values[0]);
    for (int64_t t = 0; t < days; t++)
        observed += !isnan(row[t] = (float)values[t + 1]);
    if (!gs_is_read_monthly(row, days, observed))
        return false;
    const int64_t first = count - 1;
    for (int64_t t = 0; t < days; t++)
        if (!isnan(row[t]))
            values[count++] = values[t + 1];
    difference(assembler, count);
    for (int64_t t = 0, use = first; t < days; t++)
        if (!isnan(row[t]))
            row[t] = use++ < 0 ? NAN : (float)values[use - 1];
    return true;
}

bool gs_assemble(gs_assembler *assembler, const gs_reading *readings, const int32_t *steps,
                 int64_t count, float *row, gs_conflict *conflict) {
    const layout_facts facts = lay_out(assembler, readings, steps, count);
    if (facts.shared_step && !settle_shared_steps(assembler, readings, steps, count, conflict))
        return false;
    if (spread_longer_steps(assembler, row) || difference_monthly_registers(assembler, row))
        return true;
    if (facts.offsets)
        fill_skipped_hour(assembler, readings);
    if (assembler->cumulative)
        difference(assembler, assembler->grid.steps);
    for (int64_t t = 0; t < assembler->calendar.steps; t++)
        row[t] = (float)assembler->values[t];
    return true;
}
