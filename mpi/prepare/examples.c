#include "mpi/prepare/examples.h"

#include "mpi/data/row_buffer.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/features/extractor.h"
#include "src/features/meter_day.h"
#include "src/features/resolution.h"
#include "src/simulate/attack.h"
#include "src/simulate/draws.h"
#include "src/simulate/tampering.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The most rows of each kind of background, however many meters there are.
enum {
    BACKGROUND_METERS = 20000,
    CONTROLS = 6000,
    PRACTICE_PAIRS = 30000,
    MOST_PAIRS_A_METER = 12
};
// The copies with and without injected theft hold at most this many readings in all.
static const double MOST_PRACTICE_VALUES = 2e8;
// With fewer meters that were never inspected, theft is also injected into those that were found
// honest.
enum { ENOUGH_UNINSPECTED = 1000 };
// Of the injected thefts, the share that began before the readings did.
static const double ALWAYS_STOLE = 0.12;
// Of the untampered copies, the share that get an honest change which looks like theft.
static const double HONEST_CHANGES = 0.22;
enum { DAYS_SAMPLED = 64, MOST_DAYS_AFTER_READINGS = 62 };

typedef struct {
    gs_columns period;
    const gs_record_book *book;
    unsigned kinds;
    uint64_t stream;
    double meter_share, control_share, pairs_a_meter;
    bool practises_on_clean;
    int64_t days[DAYS_SAMPLED]; // midnights, spread as the inspections are
    gs_row_buffer made;
} example_maker;

bool gs_inspection_is_usable(const gs_columns *period, int64_t time) {
    return gs_step_at(period, time) > 0 &&
           time <= gs_step_time(period, period->steps) + MOST_DAYS_AFTER_READINGS * GS_DAY;
}

// A bill that spans the time was spread over steps on both sides of it, so the length of one bill
// before the time is left out too.
static int64_t steps_before(const example_maker *maker, const gs_meter *meter, int64_t time) {
    return gs_clamp(gs_step_at(&maker->period, time - gs_max(meter->bill_days, 0) * GS_DAY), 1,
                    maker->period.steps);
}

static float *add_example(example_maker *maker, const gs_meter *row, const float *readings,
                          int64_t as_of) {
    gs_meter example = *row;
    example.as_of = (int32_t)as_of;
    float *copy =
        memcpy(gs_row_buffer_add(&maker->made, &example), readings, (size_t)as_of * sizeof(float));
    for (int64_t t = as_of; t < maker->period.steps; t++)
        copy[t] = NAN;
    return copy;
}

// A row that is only learned from. It has an ID of its own, which no list shows.
static gs_meter background_row(const gs_meter *meter, gs_row_role kind, uint64_t key,
                               int8_t label) {
    gs_meter row = {.key = key,
                    .group = meter->group,
                    .area = meter->area,
                    .subject = meter->key,
                    .row_kind = kind,
                    .label = label,
                    .left_out = meter->left_out};
    snprintf(row.id, sizeof row.id, "#%016" PRIx64, key);
    return row;
}

static gs_status add_inspections(example_maker *maker, const gs_meter *meter, const float *readings,
                                 gs_records records, gs_error *error) {
    int64_t last_day = INT64_MAX;
    // Backwards, so that of two inspections on one day the one that found theft counts.
    for (int64_t i = records.count - 1; i >= 0; i--) {
        const gs_record *visit = &records.items[i];
        if (!gs_is_inspection(visit) || visit->time == last_day ||
            !gs_inspection_is_usable(&maker->period, visit->time))
            continue;
        last_day = visit->time;
        gs_meter row;
        GS_TRY(gs_meter_on_day(meter, visit->time, &row, error));
        row.row_kind = GS_INSPECTION_ROW;
        row.label = visit->kind == GS_THEFT_INSPECTION ? GS_THIEF : GS_HONEST;
        row.drawn_by_lot = visit->drawn_by_lot;
        add_example(maker, &row, readings, steps_before(maker, meter, visit->time));
    }
    return GS_OK;
}

// Somewhere from `first` up to `end`; at a midnight, if the steps are shorter than days.
static int64_t draw_step(const example_maker *maker, int64_t first, int64_t end, double where) {
    const int64_t step = first + (int64_t)(where * (double)(end - first));
    const int64_t midnight = gs_floor_div(gs_step_time(&maker->period, step), GS_DAY) * GS_DAY;
    const int64_t start_of_day = gs_step_at(&maker->period, midnight);
    return start_of_day > first ? start_of_day : step;
}

static void add_honest_change(const example_maker *maker, gs_changed_span span, gs_rng *rng) {
    const int64_t end = span.end, kind = gs_below(gs_next(rng), 10);
    span.first = draw_step(maker, span.first + 1, end, gs_uniform(gs_next(rng)));
    if (kind < 2) {
        gs_add_solar_panels(&span, gs_below(gs_next(rng), 4) == 0, rng);
        return;
    }
    if (kind < 4) { // a theft that has ended
        span.end = draw_step(maker, span.first, end - 1, 0.9 * gs_uniform(gs_next(rng)));
        gs_tamper(&span, rng);
        return;
    }
    const int64_t seconds = (int64_t)(10 * GS_DAY * exp(3.2 * gs_uniform(gs_next(rng))));
    span.end = gs_min(end, span.first + gs_max(1, gs_steps_in(&maker->period, seconds)));
    gs_add_absence(&span, rng);
    span.first = span.end, span.end = end;
    if (kind < 7)
        gs_add_new_tenant(&span, rng);
}

// Two copies of the meter as of one day: one left honest, and one that steals.
static void add_practice_pair(example_maker *maker, const gs_meter *meter,
                              const gs_changed_span *known, gs_rng *rng) {
    const double back = gs_uniform(gs_next(rng)), onset = gs_uniform(gs_next(rng));
    gs_changed_span span = *known;
    span.end = gs_max(known->first + 2,
                      draw_step(maker, known->first, known->end + 1, 1 - 0.6 * back * back - 1e-9));
    gs_meter row = background_row(meter, GS_PRACTICE_ROW, gs_next(rng), GS_HONEST);
    span.readings = add_example(maker, &row, known->readings, span.end);
    if (gs_happens(rng, HONEST_CHANGES))
        add_honest_change(maker, span, rng);
    row = background_row(meter, GS_PRACTICE_ROW, gs_next(rng), GS_THIEF);
    span.readings = add_example(maker, &row, known->readings, span.end);
    const int64_t latest =
        span.end - gs_min(gs_steps_in(&maker->period, 5 * GS_DAY), (span.end - span.first) / 4);
    if (onset > ALWAYS_STOLE)
        span.first =
            draw_step(maker, span.first, latest, (onset - ALWAYS_STOLE) / (1 - ALWAYS_STOLE));
    if (!gs_tamper(&span, rng))
        maker->made.data.count--;
}

static void add_practice(example_maker *maker, const gs_meter *meter, float *readings,
                         gs_records records, gs_rng *rng) {
    const gs_record *visit = gs_last_inspection(records);
    int64_t pairs = (int64_t)(maker->pairs_a_meter + gs_uniform(gs_next(rng)));
    gs_changed_span known = {&maker->period, readings, 0,
                             visit ? steps_before(maker, meter, visit->time) : maker->period.steps};
    while (known.end > 0 && isnan(readings[known.end - 1]))
        known.end--;
    while (known.first < known.end && isnan(readings[known.first]))
        known.first++;
    if (!pairs || known.end - known.first < 3)
        return;
    known.resolution = gs_snap_to_resolution(readings, known.end);
    while (pairs--)
        add_practice_pair(maker, meter, &known, rng);
}

static void add_background(example_maker *maker, const gs_meter *meter, float *readings,
                           gs_records records) {
    gs_rng rng = {.stream = gs_draw(maker->stream, meter->key)};
    const bool uninspected = meter->label == GS_UNKNOWN;
    if (gs_happens(&rng, maker->meter_share) && uninspected)
        add_example(maker, meter, readings, maker->period.steps);
    if (gs_happens(&rng, maker->control_share) && uninspected) {
        const int64_t time = maker->days[gs_below(gs_next(&rng), DAYS_SAMPLED)];
        gs_meter row = background_row(meter, GS_CONTROL_ROW, gs_next(&rng), GS_UNKNOWN);
        row.day = (int32_t)(time / GS_DAY);
        add_example(maker, &row, readings, steps_before(maker, meter, time));
    }
    if (maker->kinds & GS_PRACTICE &&
        (uninspected || (maker->practises_on_clean && meter->label == GS_HONEST)))
        add_practice(maker, meter, readings, records, &rng);
}

static gs_status make_examples(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    example_maker *maker = self;
    const int64_t steps = maker->period.steps;
    if (maker->kinds == GS_EVERY_METER) {
        for (int64_t i = 0; i < block->count; i++)
            block->meters[i].as_of = (int32_t)steps;
        return GS_OK;
    }
    const gs_records *records =
        gs_records_of(scratch, job->comm, maker->book,
                      gs_keys_of(scratch, block->meters, block->count), block->count);
    for (int64_t i = 0; i < block->count; i++) {
        const gs_meter *meter = &block->meters[i];
        float *readings = block->values + i * steps;
        const bool has_undated_label =
            meter->label != GS_UNKNOWN && !gs_last_inspection(records[i]);
        if (maker->kinds & GS_EVERY_METER || has_undated_label)
            add_example(maker, meter, readings, steps);
        GS_TRY(add_inspections(maker, meter, readings, records[i], &job->error));
        if (maker->kinds & GS_BACKGROUND)
            add_background(maker, meter, readings, records[i]);
    }
    gs_row_buffer_hand_over(&maker->made, block);
    return GS_OK;
}

// Chooses the days as of which uninspected meters are compared with the inspected. Without
// inspections, each is the day after the readings.
static void sample_inspection_days(gs_comm *comm, example_maker *maker) {
    GS_SCRATCH(scratch);
    const gs_directory *book = &maker->book->records;
    const gs_record *records = book->records;
    int64_t *times = GS_NEW(scratch, int64_t, book->count), count = 0;
    for (int64_t i = 0; i < book->count; i++)
        if (gs_is_inspection(&records[i]) &&
            gs_inspection_is_usable(&maker->period, records[i].time))
            times[count++] = records[i].time;
    times = gs_gather_all(scratch, comm, times, count, sizeof *times, &count);
    qsort(times, (size_t)count, sizeof *times, gs_rising_i64);
    const int64_t end =
        gs_ceil_div(gs_step_time(&maker->period, maker->period.steps), GS_DAY) * GS_DAY;
    for (int64_t d = 0; d < DAYS_SAMPLED; d++)
        maker->days[d] = count ? times[(2 * d + 1) * count / (2 * DAYS_SAMPLED)] : end;
}

gs_source gs_examples_open(gs_job *job, gs_pool *pool, const gs_source *readings,
                           const gs_record_book *book, const gs_population_pass *population,
                           unsigned kinds, uint64_t seed) {
    example_maker *maker = GS_NEW(pool, example_maker, 1);
    const double uninspected = (double)gs_max(1, population->uninspected);
    const bool few = population->uninspected < ENOUGH_UNINSPECTED;
    const double pairs = fmin(PRACTICE_PAIRS, MOST_PRACTICE_VALUES / 2 / (double)readings->width);
    *maker = (example_maker){
        .made = gs_row_buffer_create(pool, &readings->calendar),
        .period = readings->calendar,
        .book = book,
        .kinds = kinds,
        .stream = gs_stream(seed, "examples", 0),
        .meter_share = BACKGROUND_METERS / uninspected,
        .control_share = CONTROLS / uninspected,
        .pairs_a_meter = fmin(MOST_PAIRS_A_METER,
                              pairs / (few ? (double)gs_max(1, population->clean) : uninspected)),
        .practises_on_clean = few};
    if (kinds & GS_BACKGROUND)
        sample_inspection_days(job->comm, maker);
    return gs_source_filter(pool, readings, make_examples, maker);
}
