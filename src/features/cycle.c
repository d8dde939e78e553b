#include "src/features/cycle.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"

static gs_cycle plan_cycle(gs_pool *pool, const gs_columns *period, int slots,
                           int64_t slot_seconds) {
    const int64_t steps = period->steps, monday = 4 * GS_DAY;
    const int64_t step = gs_step_seconds(period);
    const gs_cycle cycle = {slots, slot_seconds % step ? 0 : slot_seconds / step,
                            GS_NEW(pool, uint8_t, steps), GS_NEW(pool, int32_t, steps)};
    for (int64_t t = 0; t < steps; t++) {
        const int64_t number = gs_floor_div(gs_step_time(period, t) - monday, slot_seconds);
        cycle.slot[t] = (uint8_t)(number - gs_floor_div(number, slots) * slots);
    }
    for (int64_t t = steps - 1; t >= 0; t--)
        cycle.run_end[t] = t + 1 < steps && cycle.slot[t + 1] == cycle.slot[t]
                               ? cycle.run_end[t + 1]
                               : (int32_t)t + 1;
    return cycle;
}

gs_cycle gs_week_cycle(gs_pool *pool, const gs_columns *period) {
    return plan_cycle(pool, period, GS_WEEKDAYS, GS_DAY);
}

gs_cycle gs_day_cycle(gs_pool *pool, const gs_columns *period) {
    return plan_cycle(pool, period, GS_DAY_HOURS, GS_HOUR);
}

typedef struct {
    float sum[GS_DAY_HOURS];
    int32_t count[GS_DAY_HOURS];
} slot_totals;

static void add_runs(const gs_cycle *cycle, const float *series, const int32_t *before,
                     int64_t first, int64_t end, slot_totals *totals) {
    for (int64_t t = first; t < end;) {
        const int slot = cycle->slot[t];
        const int64_t run_end = gs_min(cycle->run_end[t], end);
        float sum = totals->sum[slot];
        totals->count[slot] += before[run_end] - before[t];
        for (; t < run_end; t++)
            sum += series[t];
        totals->sum[slot] = sum;
    }
}

// Adds `width` neighbouring slots side by side, over some whole cycles.
GS_INLINE void add_slots(const gs_cycle *cycle, const float *series, const int32_t *before,
                         int64_t first, int64_t cycles, int width, slot_totals *totals) {
    const int64_t run = cycle->run;
    const uint8_t *slot = cycle->slot + first;
    float sums[8];
    int32_t counts[8] = {0};
    for (int i = 0; i < width; i++)
        sums[i] = totals->sum[slot[i * run]];
    for (int64_t start = first; cycles--; start += run * cycle->slots) {
        for (int i = 0; i < width; i++)
            counts[i] += before[start + (i + 1) * run] - before[start + i * run];
        for (int64_t t = start; t < start + run; t++)
            for (int i = 0; i < width; i++)
                sums[i] += series[t + i * run];
    }
    for (int i = 0; i < width; i++) {
        totals->sum[slot[i * run]] = sums[i];
        totals->count[slot[i * run]] += counts[i];
    }
}

static void add_cycles(const gs_cycle *cycle, const float *series, const int32_t *before,
                       int64_t first, int64_t end, slot_totals *totals) {
    const int64_t start = first < end ? gs_min(cycle->run_end[first], end) : end;
    const int64_t length = cycle->run * cycle->slots, cycles = length ? (end - start) / length : 0;
    add_runs(cycle, series, before, first, start, totals);
    if (cycles && cycle->slots == GS_WEEKDAYS)
        add_slots(cycle, series, before, start, cycles, GS_WEEKDAYS, totals);
    else
        for (int slot = 0; cycles && slot < cycle->slots; slot += 8)
            add_slots(cycle, series, before, start + slot * cycle->run, cycles, 8, totals);
    add_runs(cycle, series, before, start + cycles * length, end, totals);
}

// Where each step is a slot, eight neighbouring slots are added as one vector.
GS_VECTORISED static void add_steps(const gs_cycle *cycle, const float *series,
                                    const int32_t *before, int64_t first, int64_t end,
                                    slot_totals *totals) {
    typedef float sums __attribute__((vector_size(32), aligned(4), may_alias));
    typedef uint32_t counts __attribute__((vector_size(32), aligned(4), may_alias));
    const int64_t slots = cycle->slots, cycle_end = gs_min(first + slots, end);
    for (int64_t start = first; start < cycle_end; start += 8) {
        sums sum = {0};
        // Unsigned, since only their difference need not overflow.
        counts through = {0}, until = {0};
        int64_t t = start;
        for (; t + 8 <= end; t += slots) {
            sum += *(const sums *)(series + t);
            through += *(const counts *)(before + t + 1);
            until += *(const counts *)(before + t);
        }
        for (int64_t i = 0; i < gs_min(8, cycle_end - start); i++) {
            const bool has_last = t + i < end;
            const int slot = cycle->slot[start + i];
            totals->sum[slot] = sum[i] + (has_last ? series[t + i] : 0);
            totals->count[slot] = (int32_t)(through[i] - until[i]) +
                                  (has_last ? before[t + i + 1] - before[t + i] : 0);
        }
    }
}

void gs_cycle_means(const gs_cycle *cycle, const float *series, const int32_t *before,
                    int64_t first, int64_t end, float unit, float *means) {
    slot_totals totals = {0};
    (cycle->run == 1 ? add_steps : add_cycles)(cycle, series, before, first, end, &totals);
    for (int slot = 0; slot < cycle->slots; slot++)
        means[slot] = gs_ratio(totals.sum[slot], (float)totals.count[slot] * unit);
}
