#include "src/page/axis.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"

#include <math.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 3600, MONTH = 30 * GS_DAY };

static double log_base(const gs_axis *axis) {
    return axis->kind == GS_AXIS_LOG2 ? 2 : axis->kind == GS_AXIS_LOG10 ? 10 : 0;
}

// The logarithm on a logarithmic axis, and otherwise the value itself.
static double to_linear(const gs_axis *axis, double value) {
    return axis->kind == GS_AXIS_LOG2    ? log2(value)
           : axis->kind == GS_AXIS_LOG10 ? log10(value)
                                         : value;
}

// Rounds up to 1, 2 or 5 times a power of ten.
static double round_step(double least) {
    const double power = pow(10, floor(log10(least))), lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

gs_axis gs_axis_fit(gs_axis axis, double least, double most) {
    if (axis.least < axis.most)
        return axis;
    if (least > most)
        least = most = 1;
    if (axis.kind == GS_AXIS_TIME) {
        axis.least = least;
        axis.most = fmax(most, least + 1);
    } else if (log_base(&axis)) {
        const double first = floor(to_linear(&axis, least));
        axis.least = pow(log_base(&axis), first);
        axis.most = pow(log_base(&axis), fmax(ceil(to_linear(&axis, most)), first + 1));
    } else {
        const double span = fmax(most, 0) - fmin(least, 0);
        const double step = span > 0 ? round_step(span / 10) : 1;
        axis.least = step * floor(fmin(least, 0) / step);
        axis.most = fmax(step * ceil(fmax(most, 0) / step), axis.least + step);
    }
    return axis;
}

double gs_axis_place(const gs_axis *axis, double value) {
    const double start = to_linear(axis, axis->least);
    return (to_linear(axis, value) - start) / (to_linear(axis, axis->most) - start);
}

static void add_tick(gs_ticks *ticks, double value, gs_figure label) {
    if (ticks->count == GS_MOST_TICKS)
        return;
    ticks->value[ticks->count] = value;
    ticks->label[ticks->count++] = label;
}

// With as many decimals as it takes, so that ticks of 1.5% and 2% do not read the same.
static gs_figure share_label(double share) {
    gs_figure label;
    snprintf(label.text, sizeof label.text, "%.6g%%", 100 * share);
    return label;
}

static gs_ticks number_ticks(const gs_axis *axis, int wanted) {
    const double base = log_base(axis), slack = 1e-9;
    const double from = to_linear(axis, axis->least), to = to_linear(axis, axis->most);
    const double step = base ? ceil((to - from) / (2 * wanted)) : round_step((to - from) / wanted);
    gs_ticks ticks = {0};
    for (int i = 0; i < GS_MOST_TICKS; i++) {
        const double at = (ceil(from / step - slack) + i) * step + 0;
        const double value = base ? pow(base, at) : at;
        if (at <= to + slack * step)
            add_tick(&ticks, value,
                     axis->kind == GS_AXIS_SHARE ? share_label(value) : gs_amount(value));
    }
    return ticks;
}

// Shows as much of 2014-01-31T08:30:00 as ticks that far apart need.
static gs_figure time_label(int64_t time, int64_t step) {
    const gs_time_text full = gs_format_time(time, true);
    const bool clock = time % GS_DAY != 0;
    const int length = clock ? 5 : step >= 12 * MONTH ? 4 : step >= MONTH ? 7 : 10;
    gs_figure label;
    snprintf(label.text, sizeof label.text, "%.*s", length, full.text + (clock ? 11 : 0));
    return label;
}

static gs_ticks time_ticks(const gs_axis *axis, int wanted) {
    static const int64_t steps[] = {MINUTE,      5 * MINUTE, 15 * MINUTE, HOUR,       3 * HOUR,
                                    6 * HOUR,    12 * HOUR,  GS_DAY,      2 * GS_DAY, 7 * GS_DAY,
                                    14 * GS_DAY, MONTH,      3 * MONTH,   6 * MONTH,  12 * MONTH,
                                    24 * MONTH,  60 * MONTH};
    int choice = 0;
    while (choice + 1 < GS_COUNT(steps) &&
           (double)steps[choice] * wanted < axis->most - axis->least)
        choice++;
    const int64_t step = steps[choice], stride = step >= MONTH ? step / MONTH : 1;
    const gs_columns steps_of_axis = {step >= MONTH ? GS_STEP_MONTHS : GS_STEP_SECONDS,
                                      .step_seconds = step};
    const int64_t first = gs_floor_div(gs_step_at(&steps_of_axis, (int64_t)axis->least), stride);
    gs_ticks ticks = {0};
    for (int i = 0; i <= GS_MOST_TICKS; i++) {
        const int64_t time = gs_step_time(&steps_of_axis, (first + i) * stride);
        if ((double)time >= axis->least && (double)time <= axis->most)
            add_tick(&ticks, (double)time, time_label(time, step));
    }
    return ticks;
}

gs_ticks gs_axis_ticks(const gs_axis *axis, int wanted) {
    return axis->kind == GS_AXIS_TIME ? time_ticks(axis, wanted) : number_ticks(axis, wanted);
}
