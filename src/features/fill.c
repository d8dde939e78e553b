#include "src/features/fill.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"

#include <string.h>

// In steps. A polynomial swings wildly across a longer gap, so that gets a straight line. With
// --fill average, a longer gap gets the meter's mean.
enum { LONGEST_POLYNOMIAL_GAP = 2, LONGEST_AVERAGED_GAP = 5 };

// The readings around a step that is being filled. Times are relative to that step.
typedef struct {
    int count;
    double time[2 * GS_MOST_NEIGHBOURS], value[2 * GS_MOST_NEIGHBOURS];
} points;

typedef struct {
    int method;
    int64_t neighbours, steps;
    float *series;
    const float *as_read; // the series before any gap was filled
    float least, most, mean;
} filler;

static points points_around(const float *series, int64_t steps, int64_t step, int64_t neighbours) {
    points near = {0};
    for (int64_t t = gs_max(0, step - neighbours); t <= gs_min(steps - 1, step + neighbours); t++)
        if (t != step && !isnan(series[t])) {
            near.time[near.count] = (double)(t - step);
            near.value[near.count++] = series[t];
        }
    return near;
}

double gs_lagrange_at(const float *series, int64_t steps, int64_t step, int64_t neighbours) {
    const points near = points_around(series, steps, step, neighbours);
    double sum = near.count ? 0 : NAN;
    for (int i = 0; i < near.count; i++) {
        double numerator = near.value[i], denominator = 1;
        for (int j = 0; j < near.count; j++)
            if (j != i) {
                numerator *= near.time[j];
                denominator *= near.time[j] - near.time[i];
            }
        sum += numerator / denominator;
    }
    return sum;
}

// Builds the divided differences in place, and evaluates them by Horner's rule.
double gs_newton_at(const float *series, int64_t steps, int64_t step, int64_t neighbours) {
    points near = points_around(series, steps, step, neighbours);
    for (int order = 1; order < near.count; order++)
        for (int i = near.count - 1; i >= order; i--)
            near.value[i] =
                (near.value[i] - near.value[i - 1]) / (near.time[i] - near.time[i - order]);
    double sum = near.count ? 0 : NAN;
    for (int i = near.count - 1; i >= 0; i--)
        sum = near.value[i] - near.time[i] * sum;
    return sum;
}

static void fill_by_average(const filler *with, int64_t first, int64_t end) {
    double sum = 0, count = 0;
    for (int64_t t = first; t < end; t++) {
        if (end - first <= LONGEST_AVERAGED_GAP) {
            const points near = points_around(with->as_read, with->steps, t, with->neighbours);
            sum = 0, count = near.count;
            for (int i = 0; i < near.count; i++)
                sum += near.value[i];
        }
        with->series[t] = count > 0 ? (float)(sum / count) : with->mean;
    }
}

static void fill_by_line(float *series, int64_t first, int64_t end) {
    const double before = series[first - 1];
    const double slope = (series[end] - before) / (double)(end - first + 1);
    for (int64_t t = first; t < end; t++)
        series[t] = (float)(before + slope * (double)(t - first + 1));
}

static void fill_by_polynomial(const filler *with, int64_t first, int64_t end) {
    for (int64_t t = first; t < end; t++) {
        const double value = (with->method == GS_FILL_NEWTON ? gs_newton_at : gs_lagrange_at)(
            with->series, with->steps, t, with->neighbours);
        with->series[t] = (float)fmin(fmax(value, with->least), with->most);
    }
}

static void fill_gap(const filler *with, int64_t first, int64_t end) {
    if (with->method == GS_FILL_AVERAGE)
        fill_by_average(with, first, end);
    else if (first == 0 || end == with->steps)
        return;
    else if (with->method == GS_FILL_LINEAR || end - first > LONGEST_POLYNOMIAL_GAP)
        fill_by_line(with->series, first, end);
    else
        fill_by_polynomial(with, first, end);
}

static void fill_each_gap(const filler *with) {
    for (int64_t first = 0, end; first < with->steps; first = end + 1) {
        for (end = first; end < with->steps && isnan(with->series[end]);)
            end++;
        if (end > first)
            fill_gap(with, first, end);
    }
}

void gs_fill_linearly(float *series, int64_t steps) {
    fill_each_gap(&(filler){.method = GS_FILL_LINEAR, .steps = steps, .series = series});
}

void gs_fill_gaps(const gs_clean_options *options, float *series, int64_t steps, float *scratch) {
    const int64_t observed = gs_copy_observed(series, steps, scratch);
    if (observed == 0 || observed == steps)
        return;
    filler with = {.method = options->fill,
                   .neighbours =
                       gs_int_or(options->fill_neighbours, options->fill == GS_FILL_NEWTON ? 2 : 5),
                   .steps = steps,
                   .series = series,
                   .as_read = scratch,
                   .mean = gs_array_sum(scratch, observed) / (float)observed};
    gs_array_range(scratch, observed, &with.least, &with.most);
    memcpy(scratch, series, (size_t)steps * sizeof *series);
    fill_each_gap(&with);
}
