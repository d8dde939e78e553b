#include "mpi/simulate/injection.h"

#include "mpi/data/row_buffer.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/meter_day.h"
#include "src/features/resolution.h"
#include "src/simulate/attack.h"
#include "src/simulate/draws.h"

#include <string.h>

typedef struct {
    gs_injection plan;
    uint64_t stream;
    gs_columns period;
    int64_t cycle, first_midnight; // in steps
    gs_row_buffer days;
} injector;

// The onset lies in the middle half of the meter's own readings, so that it has a before and after.
static int64_t draw_onset(const injector *with, const float *readings, uint64_t bits) {
    int64_t first = 0, end = with->period.steps;
    while (first < end && isnan(readings[first]))
        first++;
    while (end > first && isnan(readings[end - 1]))
        end--;
    const int64_t onset = first + (end - first) / 4 + gs_below(bits, (end - first) / 2 + 1);
    if (gs_step_seconds(&with->period) >= GS_DAY)
        return onset;
    const int64_t day = gs_floor_div(onset - with->first_midnight, with->cycle);
    return with->first_midnight + gs_max(day, 0) * with->cycle;
}

static void tamper(const injector *with, double resolution, float *readings, int64_t steps,
                   gs_meter *meter) {
    const gs_injection *plan = &with->plan;
    gs_rng rng = {.stream = gs_draw(with->stream, meter->key)};
    if (meter->label == GS_HONEST && gs_happens(&rng, plan->share)) {
        gs_attack attack = {.cycle = with->cycle,
                            .least_factor = plan->least_factor,
                            .most_factor = plan->most_factor,
                            .keep_span = plan->span == GS_KEEP_SPAN,
                            .resolution = resolution};
        attack.kind = (int)plan->attacks.items[gs_below(gs_next(&rng), plan->attacks.count)];
        attack.stream = gs_next(&rng);
        attack.onset = plan->by == GS_BY_DAY ? 0 : draw_onset(with, readings, gs_next(&rng));
        gs_attack_apply(&attack, readings, steps, meter);
    }
    gs_meter_fingerprint(meter, readings, steps);
}

static gs_status inject_meters(gs_job *job, void *self, gs_block *block) {
    (void)job;
    GS_SCRATCH(scratch);
    const injector *with = self;
    const int64_t steps = with->period.steps;
    float *true_use = GS_NEW(scratch, float, steps);
    for (int64_t i = 0; i < block->count; i++) {
        float *readings = block->values + i * steps;
        gs_meter *meter = &block->meters[i];
        // The output has no dates, and a thief who was caught on one stole for only part of the
        // period.
        meter->label = meter->label != GS_THIEF ? GS_HONEST : meter->day ? GS_UNKNOWN : GS_THIEF;
        const double resolution = gs_snap_to_resolution(readings, steps);
        memcpy(true_use, readings, (size_t)steps * sizeof *true_use);
        tamper(with, resolution, readings, steps, meter);
        if (with->plan.fieldwork)
            gs_do_fieldwork(with->plan.fieldwork, meter, readings, true_use);
    }
    return GS_OK;
}

static gs_status add_days(injector *with, const gs_meter *household, float *readings,
                          gs_error *error) {
    const int64_t cycle = with->cycle;
    const double resolution = gs_snap_to_resolution(readings, with->period.steps);
    for (int64_t first = with->first_midnight; first + cycle <= with->period.steps;
         first += cycle) {
        if (2 * gs_count_observed(readings + first, cycle) < cycle)
            continue;
        gs_meter day;
        GS_TRY(gs_meter_on_day(household, gs_step_time(&with->period, first), &day, error));
        // Nobody knows on which days a known thief stole.
        day.label = household->label == GS_THIEF ? GS_UNKNOWN : GS_HONEST;
        day.attack = 0, day.onset = 0, day.stolen_kwh = 0;
        tamper(with, resolution, readings + first, cycle, &day);
        memcpy(gs_row_buffer_add(&with->days, &day), readings + first,
               (size_t)cycle * sizeof *readings);
    }
    return GS_OK;
}

static gs_status inject_days(gs_job *job, void *self, gs_block *block) {
    injector *with = self;
    for (int64_t i = 0; i < block->count; i++)
        GS_TRY(
            add_days(with, &block->meters[i], block->values + i * with->period.steps, &job->error));
    gs_row_buffer_hand_over(&with->days, block);
    return GS_OK;
}

gs_status gs_injection_open(gs_pool *pool, const gs_injection *injection, uint64_t seed,
                            const gs_source *honest, gs_source *tampered, gs_error *error) {
    const gs_columns *period = &honest->calendar;
    const char *holds = gs_columns_describe(pool, period);
    if (period->kind == GS_NAMED_COLUMNS)
        return GS_FAIL(error, "%s: it holds %s, and attacks need readings", honest->name, holds);
    const int64_t step = gs_step_seconds(period);
    const int64_t midnight = -gs_floor_div(-period->start, GS_DAY) * GS_DAY;
    injector *with = GS_NEW(pool, injector, 1);
    *with = (injector){*injection, gs_stream(seed, "injected theft", 0), *period,
                       gs_attack_cycle(period), gs_ceil_div(midnight - period->start, step)};
    with->plan.by = (int)gs_int_or(
        injection->by, step < GS_DAY && !injection->fieldwork ? GS_BY_DAY : GS_BY_METER);
    const bool by_day = with->plan.by == GS_BY_DAY;
    *tampered = gs_source_filter(pool, honest, by_day ? inject_days : inject_meters, with);
    if (!by_day)
        return GS_OK;
    if (injection->fieldwork)
        return GS_FAIL_USAGE(error, "--inspections, --events and --customers need --by meter");
    if (step >= GS_DAY || GS_DAY % step || with->first_midnight + with->cycle > period->steps)
        return GS_FAIL(error,
                       "%s: it holds %s, and --by day needs whole days of several readings each; "
                       "use --by meter",
                       honest->name, holds);
    tampered->calendar.start = gs_step_time(period, with->first_midnight);
    tampered->calendar.steps = tampered->width = with->cycle;
    with->days = gs_row_buffer_create(pool, &tampered->calendar);
    return GS_OK;
}
