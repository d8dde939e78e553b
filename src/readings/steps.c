#include "src/readings/steps.h"

#include "src/base/numeric.h"

#include <math.h>
#include <stdlib.h>

enum { MINUTE = 60, HOUR = 3600, WEEK = 7 * GS_DAY, YEAR = 365 * GS_DAY };

static int ascending(const void *left, const void *right) {
    return GS_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

int64_t gs_distinct_times(uint32_t *times, int64_t count) {
    qsort(times, (size_t)count, sizeof *times, ascending);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (!kept || times[i] != times[kept - 1])
            times[kept++] = times[i];
    return kept;
}

int64_t gs_times_to_gaps(uint32_t *times, int64_t count) {
    const int64_t gaps = gs_max(0, gs_distinct_times(times, count) - 1);
    for (int64_t i = 0; i < gaps; i++)
        times[i] = times[i + 1] - times[i];
    return gaps;
}

static bool all_multiples(const uint32_t *gaps, int64_t count, int64_t step) {
    for (int64_t i = 0; i < count; i++)
        if (gaps[i] % step)
            return false;
    return true;
}

int64_t gs_usual_step(uint32_t *gaps, int64_t count, int64_t times) {
    static const int minutes[] = {720, 480, 360, 240, 180, 120, 60, 30, 20, 15, 10, 5, 2};
    qsort(gaps, (size_t)count, sizeof *gaps, ascending);
    // Missing readings only lengthen gaps, and stray ones shorten a few. Extra bills are commoner.
    const bool bills =
        count > 3 && gs_is_about_a_month(gaps[count / 3]) && gs_is_about_a_month(gaps[count / 2]);
    const int64_t gap = count ? gaps[count / (bills ? 3 : 20)] : GS_DAY;
    // Among a few dates, gaps of several days may be equal by chance.
    const bool in_days = gap % GS_DAY == 0 && gap <= 30 * GS_DAY && (times > 3 || gap == WEEK);
    if ((in_days || GS_DAY % gap == 0) && all_multiples(gaps, count, gap))
        return gap;
    if (gap >= 25 * GS_DAY)
        return GS_MONTHLY;
    if (gap > 14 * HOUR)
        return GS_DAY;
    for (int i = 0; i < GS_COUNT(minutes); i++)
        if (gap * 5 > minutes[i] * MINUTE * 4)
            return minutes[i] * MINUTE;
    return MINUTE;
}

int64_t gs_stray_time(uint32_t *times, int64_t *count) {
    *count = gs_distinct_times(times, *count);
    for (int64_t i = 1; i < *count; i++)
        if (times[i] - times[i - 1] > 5 * YEAR)
            return 2 * i < *count ? times[i - 1] : times[i];
    return -1;
}

bool gs_grid_within_days(const gs_columns *grid) {
    return grid->kind == GS_STEP_SECONDS && grid->step_seconds < GS_DAY;
}

static int64_t leeway(const gs_columns *grid) {
    return gs_grid_within_days(grid) ? grid->step_seconds / 2 : 0;
}

gs_columns gs_grid_over(const uint32_t *times, int64_t count, int64_t step) {
    const int64_t first = times[0], last = times[count - 1];
    bool in_phase = true;
    for (int64_t i = 0; i < count; i++)
        in_phase &= (times[i] - first) % step == 0;
    gs_columns grid = {.kind = GS_STEP_SECONDS, .start = first, .step_seconds = step};
    if (step == GS_MONTHLY) {
        const gs_date day = gs_time_date(first);
        grid =
            (gs_columns){GS_STEP_MONTHS, .start = gs_date_time((gs_date){day.year, day.month, 1})};
    } else if (step >= GS_DAY || !in_phase) {
        const int64_t unit = gs_min(step, GS_DAY);
        grid.start = gs_floor_div(first + leeway(&grid), unit) * unit;
    }
    grid.steps = gs_step_at(&grid, last + leeway(&grid)) + 1;
    return grid;
}

gs_step_finder gs_step_finder_of(const gs_columns *grid) {
    const uint64_t seconds = (uint64_t)grid->step_seconds;
    // The reciprocal of one second does not fit; a second later, the largest fraction does as well.
    return seconds == 1 ? (gs_step_finder){grid->start - 1, UINT64_MAX}
                        : (gs_step_finder){grid->start - leeway(grid), UINT64_MAX / seconds + 1};
}

void gs_grid_place(const gs_columns *grid, const gs_reading *readings, int64_t count,
                   int32_t *steps) {
    if (grid->kind == GS_STEP_MONTHS) {
        for (int64_t i = 0; i < count; i++)
            steps[i] = (int32_t)gs_step_at(grid, readings[i].time);
        return;
    }
    const gs_step_finder finder = gs_step_finder_of(grid);
    for (int64_t i = 0; i < count; i++)
        steps[i] = (int32_t)gs_find_step(finder, readings[i].time);
}

double gs_whole_step(double sum, int64_t observed, int64_t expected) {
    if (observed >= expected)
        return sum;
    const double cover = (double)observed / (double)expected;
    return cover >= GS_LEAST_COVER ? sum / cover : NAN;
}
