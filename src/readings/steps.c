#include "src/readings/steps.h"

#include "src/base/numeric.h"
#include "src/base/order.h"

#include <math.h>
#include <stdlib.h>

// This many equal gaps in a row show a longer step. Missing readings would hardly be so regular.
enum { LEAST_RUN = 12, LEAST_GAPS = 6 };

static void sort(int64_t *numbers, int64_t count) {
    int64_t sorted = 1;
    while (sorted < count && numbers[sorted - 1] <= numbers[sorted])
        sorted++;
    if (sorted < count)
        qsort(numbers, (size_t)count, sizeof *numbers, gs_rising_i64);
}

int64_t gs_distinct_times(int64_t *times, int64_t count) {
    sort(times, count);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (!kept || times[i] != times[kept - 1])
            times[kept++] = times[i];
    return kept;
}

int64_t gs_times_to_gaps(int64_t *times, int64_t count) {
    const int64_t gaps = gs_max(0, gs_distinct_times(times, count) - 1);
    for (int64_t i = 0; i < gaps; i++)
        times[i] = times[i + 1] - times[i];
    return gaps;
}

static bool all_multiples(const int64_t *gaps, int64_t count, int64_t step) {
    for (int64_t i = 0; i < count; i++)
        if (gaps[i] % step)
            return false;
    return true;
}

int64_t gs_usual_step(int64_t *gaps, int64_t count, int64_t times) {
    static const int minutes[] = {720, 480, 360, 240, 180, 120, 60, 30, 20, 15, 10, 5, 2};
    sort(gaps, count);
    // Missing readings lengthen gaps, so a low quantile shows the step. It is not the least, since
    // stray readings shorten a few gaps, and extra bills shorten more.
    const bool bills =
        count > 3 && gs_is_about_a_month(gaps[count / 3]) && gs_is_about_a_month(gaps[count / 2]);
    const int64_t gap = count ? gaps[count / (bills ? 3 : 20)] : GS_DAY;
    // Among a few dates, gaps of several days may be equal by chance.
    const bool in_days = gap % GS_DAY == 0 && gap <= 30 * GS_DAY && (times > 3 || gap == GS_WEEK);
    if ((in_days || GS_DAY % gap == 0) && all_multiples(gaps, count, gap))
        return gap;
    if (gap >= GS_SHORTEST_MONTH)
        return GS_MONTHLY;
    if (gap > 14 * GS_HOUR)
        return GS_DAY;
    for (int i = 0; i < GS_COUNT(minutes); i++)
        if (gap * 5 > minutes[i] * GS_MINUTE * 4)
            return minutes[i] * GS_MINUTE;
    return GS_MINUTE;
}

// Where the run of equal gaps that starts with the `first` ends.
static int64_t end_of_run(const int64_t *times, int64_t count, int64_t first) {
    int64_t end = first + 1;
    while (end + 1 < count && times[end + 1] - times[end] == times[first + 1] - times[first])
        end++;
    return end;
}

static bool shows_a_step(int64_t gap, int64_t run) {
    return (run >= LEAST_RUN || (run >= 3 && gap == GS_DAY)) && GS_DAY % gap == 0;
}

// For a meter whose times are a little early or late, and so make no runs.
static int64_t usual_finer_step(const int64_t *times, int64_t count, int64_t step) {
    GS_SCRATCH(scratch);
    int64_t *gaps = gs_copy(scratch, times, count, sizeof *times), near = 0;
    const int64_t gap_count = gs_times_to_gaps(gaps, count);
    const int64_t own = gs_usual_step(gaps, gap_count, count);
    for (int64_t i = 0; i < gap_count; i++)
        near += 4 * llabs(gaps[i] - own) <= own;
    return 2 * near > gap_count ? gs_common_divisor(step, own) : step;
}

int64_t gs_finest_step(const int64_t *times, int64_t count, int64_t step) {
    int64_t unit = step, short_gaps = 0;
    for (int64_t first = 0, end; first + 1 < count; first = end) {
        end = end_of_run(times, count, first);
        const int64_t gap = times[first + 1] - times[first];
        short_gaps += 4 * gap < 3 * step ? end - first : 0;
        unit = shows_a_step(gap, end - first) ? gs_common_divisor(unit, gap) : unit;
    }
    const bool mostly_short = count > LEAST_GAPS && 2 * short_gaps > count - 1;
    return unit == step && mostly_short ? usual_finer_step(times, count, step) : unit;
}

// The shortest gap, if most gaps are that long and all are multiples of it; else `least`.
static int64_t step_throughout(const int64_t *times, int64_t count, int64_t least) {
    int64_t step = INT64_MAX, at_step = 0;
    for (int64_t i = 1; i < count && step > least; i++) {
        const int64_t gap = times[i] - times[i - 1];
        at_step = gap < step ? 1 : at_step + (gap == step);
        step = gs_min(step, gap);
    }
    if (step <= least || GS_DAY % step || 2 * at_step < count ||
        (count <= LEAST_GAPS && step < GS_DAY))
        return least;
    for (int64_t i = 1; i < count; i++)
        if ((times[i] - times[0]) % step)
            return least;
    return step;
}

// A run of equal gaps shows a step. That step also holds for the gaps around the run that are
// multiples of it, which are missing readings, up to the next run.
bool gs_own_steps(const int64_t *times, int64_t count, int64_t least, int64_t *steps) {
    const int64_t usual = step_throughout(times, count, least);
    for (int64_t i = 0; i < count; i++)
        steps[i] = usual;
    bool any_longer = usual > least;
    for (int64_t first = 0, end, settled = 0; first + 1 < count && usual < GS_DAY; first = end) {
        end = end_of_run(times, count, first);
        const int64_t gap = times[first + 1] - times[first];
        if (gap <= usual || !shows_a_step(gap, end - first))
            continue;
        while (first > settled && (times[first] - times[first - 1]) % gap == 0)
            first--;
        settled = end;
        for (int64_t i = first;
             i + 1 < count && (i < end || (steps[i] < gap && (times[i + 1] - times[i]) % gap == 0));
             i++)
            steps[i] = gs_max(steps[i], gap);
        any_longer = true;
    }
    return any_longer;
}

double gs_whole_step(double sum, int64_t observed, int64_t expected) {
    if (observed >= expected)
        return sum;
    const double cover = (double)observed / (double)expected;
    return cover >= GS_LEAST_COVER ? sum / cover : NAN;
}
