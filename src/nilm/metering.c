#include "src/nilm/metering.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/pool.h"
#include "src/readings/registers.h"

#include <math.h>
#include <stdlib.h>

enum { HOUR = 3600, LEAST_CHANGES_A_DAY = 8 };
// A register's rise is spread over at most so many usual intervals. Over more, it is a gap.
enum { SPREAD_INTERVALS = 2 };
static const double KWH_IN_A_WATT_HOUR = 0.001;

// A series is one channel of a house, in one form.
static int by_series(const gs_power *a, const gs_power *b) {
    int order = gs_by_house(a, b);
    order = order ? order : GS_ORDER(gs_channel_of(a), gs_channel_of(b));
    order = order ? order : GS_ORDER((int)a->quantity, (int)b->quantity);
    return order ? order : GS_ORDER((int)a->stamps, (int)b->stamps);
}

static int by_series_time_and_value(const void *left, const void *right) {
    const gs_power *a = left, *b = right;
    int order = by_series(a, b);
    order = order ? order : GS_ORDER(a->time, b->time);
    return order ? order : GS_ORDER(a->value, b->value);
}

// 0 if no two readings lie within GS_LONGEST_INTERVAL.
static int64_t usual_interval(const gs_power *series, int64_t count) {
    gs_intervals intervals = {0};
    for (int64_t i = 1; i < count; i++)
        gs_intervals_add(&intervals, series[i].time - series[i - 1].time);
    return gs_median_interval(&intervals);
}

// The reading at midnight belongs to the day before if it ends its interval.
static int64_t day_of(const gs_power *reading) {
    return ((int64_t)reading->time - (reading->stamps == GS_END_STAMPS)) / GS_DAY;
}

// A meter's interval may be changed, so each day has its own. A day that lacks most of its readings
// does not show it, and takes that of the whole series.
static int64_t *find_intervals(gs_pool *pool, const gs_power *series, int64_t count) {
    int64_t *seconds = GS_NEW(pool, int64_t, count);
    const int64_t overall = usual_interval(series, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && day_of(&series[end]) == day_of(&series[first]))
            end++;
        const int64_t own = usual_interval(series + first, end - first);
        for (int64_t i = first; i < end; i++)
            seconds[i] = 2 * own * (end - first) >= GS_DAY ? own : overall;
    }
    return seconds;
}

static gs_power as_power(gs_power reading, int64_t seconds) {
    if (reading.quantity != GS_POWER) {
        reading.quantity = GS_MEAN_POWER;
        reading.value = reading.value == GS_OUTAGE
                            ? GS_OUTAGE
                            : gs_stored_watts(reading.value * HOUR / (double)seconds);
    }
    reading.stamps = GS_START_STAMPS;
    return reading;
}

// Whole days that run from the first interval after midnight to midnight.
static bool look_like_ends(const gs_power *series, int64_t count, int64_t interval) {
    return series->stamps == GS_UNSAID_STAMPS && interval && series->time % GS_DAY == interval &&
           series[count - 1].time % GS_DAY == 0;
}

// This and the next may write to `kept` at `series` or before it, and return how many they wrote.
static int64_t convert_intervals(const gs_power *series, int64_t count, gs_power *kept,
                                 gs_metering_doubts *doubts) {
    GS_SCRATCH(scratch);
    const int64_t *seconds = find_intervals(scratch, series, count);
    doubts->ends_in_doubt += series->signal == GS_MAINS && look_like_ends(series, count, *seconds);
    int64_t kept_count = 0;
    for (int64_t i = 0; i < count; i++) {
        gs_power reading = series[i];
        const int64_t shift = reading.stamps == GS_END_STAMPS ? seconds[i] : 0;
        if (!seconds[i] || reading.time < shift)
            continue;
        reading.time -= (uint32_t)shift;
        kept[kept_count++] = as_power(reading, seconds[i]);
    }
    return kept_count;
}

// Leaves one register for each time, in `registers`. It is NaN where those of one time differ, as
// when the clocks go back.
static int64_t merge_registers(gs_power *series, int64_t count, double *registers,
                               gs_quirks *quirks) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!kept || series[i].time != series[kept - 1].time) {
            registers[kept] = series[i].value;
            series[kept++] = series[i];
            continue;
        }
        const bool differs = series[i].value != series[kept - 1].value;
        registers[kept - 1] = differs ? NAN : registers[kept - 1];
        quirks->repeated += series->signal == GS_MAINS;
        quirks->conflicting += series->signal == GS_MAINS && differs;
    }
    return kept;
}

static int64_t convert_registers(gs_power *series, int64_t count, gs_power *kept, gs_quirks *quirks,
                                 gs_metering_doubts *doubts) {
    GS_SCRATCH(scratch);
    double *registers = GS_NEW(scratch, double, count);
    count = merge_registers(series, count, registers, quirks);
    if (series->signal == GS_MAINS) {
        doubts->registers++;
        doubts->registers_like_use += gs_registers_look_like_use(registers, count);
    }
    gs_difference_registers(registers, count, KWH_IN_A_WATT_HOUR, &(gs_repairs){0});
    const double *rises = registers;
    const int64_t *seconds = find_intervals(scratch, series, count);
    int64_t kept_count = 0;
    for (int64_t i = 0; i + 1 < count; i++) {
        gs_power reading = series[i];
        const int64_t wait = series[i + 1].time - reading.time;
        const bool known = !isnan(rises[i]) && wait <= SPREAD_INTERVALS * seconds[i];
        reading.value = known ? rises[i] : GS_OUTAGE;
        kept[kept_count++] = as_power(reading, wait);
    }
    return kept_count;
}

int64_t gs_metering_to_power(gs_power *readings, int64_t count, gs_quirks *quirks,
                             gs_metering_doubts *doubts) {
    qsort(readings, (size_t)count, sizeof *readings, by_series_time_and_value);
    int64_t kept = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        gs_power *series = readings + first;
        while (end < count && !by_series(series, &readings[end]))
            end++;
        gs_metering_doubts *own = &doubts[series->source];
        kept += series->quantity == GS_REGISTER
                    ? convert_registers(series, end - first, readings + kept, quirks, own)
                    : convert_intervals(series, end - first, readings + kept, own);
    }
    return kept;
}

void gs_count_rising_days(const gs_power *readings, int64_t count, gs_metering_doubts *doubts) {
    for (int64_t first = 0, end; first < count; first = end) {
        GS_SCRATCH(scratch);
        end = first + gs_count_first_day(readings + first, count - first);
        float *mains = gs_alloc_unset(scratch, end - first, sizeof *mains);
        int64_t found = 0;
        for (int64_t i = first; i < end; i++)
            if (gs_channel_of(&readings[i]) == GS_MAINS && readings[i].value > 0)
                mains[found++] = (float)readings[i].value;
        const gs_trend trend = gs_trend_of(mains, found, LEAST_CHANGES_A_DAY);
        doubts[readings[first].source].rising += trend == GS_ONLY_RISES;
        doubts[readings[first].source].not_rising += trend == GS_RISES_AND_FALLS;
    }
}
