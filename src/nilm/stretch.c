#include "src/nilm/stretch.h"

#include "src/base/numeric.h"
#include "src/base/pool.h"
#include "src/base/random.h"

#include <math.h>

// A reading lasts until the next one, if that comes within the longer of these.
enum { BRIDGED_SECONDS = 120, BRIDGED_INTERVALS = 2 };

typedef struct {
    double joules[GS_STRETCH_CELLS]; // NaN after an outage
    int32_t seconds[GS_STRETCH_CELLS];
} cell_sums;

// The times count from the stretch's start.
static void add_reading(cell_sums *sums, int64_t step, int64_t from, int64_t until, double watts) {
    from = gs_max(from, 0);
    until = gs_min(until, GS_STRETCH_CELLS * step);
    for (int64_t cell = from / step; from < until; from = ++cell * step) {
        const int64_t seconds = gs_min(until, (cell + 1) * step) - from;
        sums->joules[cell] += watts == GS_OUTAGE ? NAN : watts * (double)seconds;
        sums->seconds[cell] += (int32_t)seconds;
    }
}

static void add_channel(const gs_stretch *stretch, const gs_power *channel, int64_t count,
                        float *total) {
    GS_SCRATCH(scratch);
    gs_intervals *intervals = GS_NEW(scratch, gs_intervals, 1);
    for (int64_t i = 1; i < count; i++)
        gs_intervals_add(intervals, channel[i].time - channel[i - 1].time);
    const int64_t usual = gs_median_interval(intervals);
    const int64_t bridged = gs_max(BRIDGED_SECONDS, BRIDGED_INTERVALS * usual);
    cell_sums *sums = GS_NEW(scratch, cell_sums, 1);
    for (int64_t i = 0; i < count; i++) {
        const int64_t from = channel[i].time - stretch->start;
        const int64_t wait = i + 1 < count ? channel[i + 1].time - channel[i].time : INT64_MAX;
        const int64_t lasts = wait <= bridged ? wait : usual ? usual : stretch->step;
        add_reading(sums, stretch->step, from, from + lasts, channel[i].value);
    }
    for (int64_t cell = 0; cell < GS_STRETCH_CELLS; cell++)
        total[cell] += 2 * sums->seconds[cell] >= stretch->step
                           ? (float)(sums->joules[cell] / sums->seconds[cell])
                           : NAN;
}

void gs_stretch_fill(gs_stretch *stretch, const gs_power *readings, int64_t count) {
    GS_SCRATCH(scratch);
    gs_power *channel = GS_NEW(scratch, gs_power, count);
    int parts[GS_MOST_SIGNALS] = {0};
    for (int64_t i = 0; i < count; i++) {
        parts[readings[i].signal] = readings[i].parts;
        stretch->from_energy |=
            readings[i].signal == GS_MAINS && readings[i].quantity == GS_MEAN_POWER;
    }
    for (int signal = 0; signal <= stretch->appliances; signal++)
        for (int part = 0; part < gs_max(1, parts[signal]); part++) {
            int64_t found = 0;
            for (int64_t i = 0; i < count; i++)
                if (readings[i].signal == signal && readings[i].part == part)
                    channel[found++] = readings[i];
            add_channel(stretch, channel, found, stretch->watts[signal]);
        }
}

int64_t gs_stretch_drop_stuck(gs_stretch *stretch, int64_t least) {
    float *mains = stretch->watts[GS_MAINS];
    int64_t dropped = 0;
    for (gs_cells run = {0}; run.first < GS_STRETCH_CELLS; run.first = run.end) {
        do
            run.end++;
        while (run.end < GS_STRETCH_CELLS && mains[run.end] == mains[run.first]);
        if (run.end - run.first < least || (stretch->from_energy && mains[run.first] > 0))
            continue;
        for (int64_t cell = run.first; cell < run.end; cell++) {
            mains[cell] = NAN;
            dropped += cell >= GS_MARGIN && cell < GS_MARGIN + GS_OWN_CELLS;
        }
    }
    return dropped;
}

uint64_t gs_hash_portion(const gs_stretch *stretch, int signal, gs_portion portion) {
    const int64_t first = stretch->bounds[portion], count = stretch->bounds[portion + 1] - first;
    return gs_hash(stretch->watts[signal] + first, (size_t)count * sizeof(float),
                   GS_SIGNAL_KINDS * portion + signal);
}

gs_cells gs_own_cells(const gs_stretch *stretch, gs_portion portion) {
    return (gs_cells){gs_clamp(stretch->bounds[portion], GS_MARGIN, GS_MARGIN + GS_OWN_CELLS),
                      gs_clamp(stretch->bounds[portion + 1], GS_MARGIN, GS_MARGIN + GS_OWN_CELLS)};
}

bool gs_has_truth(const gs_stretch *stretch, int appliance, int64_t cell) {
    return !isnan(stretch->watts[GS_MAINS][cell]) &&
           !isnan(stretch->watts[GS_APPLIANCE + appliance][cell]);
}

bool gs_is_labelled(const gs_stretch *stretch, int64_t cell) {
    for (int a = 0; a < stretch->appliances; a++)
        if (gs_has_truth(stretch, a, cell))
            return true;
    return false;
}

void gs_cut_window(const float *signal, gs_cells run, int64_t cell, int64_t anchor, float speed,
                   int64_t length, float *window) {
    for (int64_t i = 0; i < length; i++)
        window[i] =
            signal[gs_clamp(cell + lrintf((float)(i - anchor) * speed), run.first, run.end - 1)];
}
