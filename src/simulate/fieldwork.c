#include "src/simulate/fieldwork.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/simulate/draws.h"
#include "src/simulate/tampering.h"

#include <math.h>

const char *const gs_field_headers[] = {[GS_INSPECTIONS] = "meter_id,date,theft,reason",
                                        [GS_EVENTS] = "meter_id,date,type",
                                        [GS_CUSTOMERS] = "meter_id,tariff,contracted_kw,district"};

// Over the whole period, the shares of the honest meters with each change, and of the changes that
// get on record.
static const double SOLAR_SHARE = 0.03, MOVING_SHARE = 0.05, RECORDED_SHARE = 0.8;
// The chance of a visit in one round, for each reason. A thief draws more tips.
static const double BY_LOT = 0.001, ON_A_TIP = 0.0015, THIEF_ON_A_TIP = 0.02, AFTER_A_FALL = 0.05;
// Crews start after the first rounds, and see a fall where use is below this share of its past.
enum { ROUNDS = 16, FIRST_ROUND = 4, DISTRICTS = 12 };
static const double FALLEN = 0.65;

static void add_record(const gs_fieldwork *work, gs_field_table table, const gs_meter *meter,
                       int64_t step, const char *cells) {
    if (!work->tables)
        return;
    gs_text_add_cell(&work->tables[table], meter->id);
    gs_text_add(&work->tables[table], ",%s,%s\n",
                gs_format_time(gs_step_time(&work->period, step), false).text, cells);
}

static void add_customer(const gs_fieldwork *work, const gs_meter *meter, const float *true_use,
                         gs_rng rng) {
    const double kw = gs_mean_of_observed(true_use, work->period.steps) * GS_HOUR /
                      (double)gs_step_seconds(&work->period);
    const double contracted = exp2(fmax(1, round(log2(10 * kw) + gs_uniform(gs_next(&rng)) - 0.5)));
    gs_text *text = &work->tables[GS_CUSTOMERS];
    gs_text_add_cell(text, meter->id);
    const char *tariff = contracted > 16              ? "business"
                         : gs_below(gs_next(&rng), 5) ? "flat"
                                                      : "two-rate";
    gs_text_add(text, ",%s,%g,D%02d\n", tariff, contracted,
                1 + (int)gs_below(gs_next(&rng), DISTRICTS));
}

// Returns the step of the change, or -1. `last` is that on which a new tenant came, or the end.
static int64_t change_use(const gs_columns *period, float *use, gs_rng rng, int64_t *last) {
    const double kind = gs_uniform(gs_next(&rng));
    gs_changed_span span = {period, use,
                            period->steps / 8 + gs_below(gs_next(&rng), period->steps * 3 / 4 + 1),
                            period->steps, 0.001};
    const int64_t first = span.first;
    *last = -1;
    if (kind >= SOLAR_SHARE + MOVING_SHARE || first >= period->steps)
        return -1;
    if (kind < SOLAR_SHARE) {
        gs_add_solar_panels(&span, false, &rng);
        return first;
    }
    *last = span.end =
        gs_min(period->steps,
               first + 1 + gs_steps_in(period, (20 + gs_below(gs_next(&rng), 120)) * GS_DAY));
    gs_add_absence(&span, &rng);
    span.first = span.end, span.end = period->steps;
    gs_add_new_tenant(&span, &rng);
    return first;
}

static void add_event(const gs_fieldwork *work, const gs_meter *meter, float *readings,
                      float *true_use, gs_rng rng) {
    const bool recorded = gs_happens(&rng, RECORDED_SHARE);
    int64_t last;
    const int64_t first = change_use(&work->period, true_use, rng, &last);
    for (int64_t t = first; first >= 0 && t < work->period.steps; t++)
        readings[t] = isnan(readings[t]) ? NAN : true_use[t];
    if (first < 0 || !recorded)
        return;
    add_record(work, GS_EVENTS, meter, first, last < 0 ? "solar" : "move_out");
    if (last >= 0 && last < work->period.steps)
        add_record(work, GS_EVENTS, meter, last, "move_in");
}

static void repair(const gs_columns *period, int64_t step, gs_meter *meter, float *readings,
                   const float *true_use) {
    for (int64_t t = step; t < period->steps; t++)
        readings[t] = isnan(readings[t]) ? NAN : true_use[t];
    meter->label = GS_HONEST;
    meter->attack = 0, meter->onset = 0, meter->stolen_kwh = 0;
}

// A meter is inspected once at most.
static void inspect(const gs_fieldwork *work, gs_meter *meter, float *readings,
                    const float *true_use, gs_rng rng) {
    const int64_t steps = work->period.steps;
    for (int64_t round = FIRST_ROUND; round < ROUNDS; round++) {
        const int64_t step = (int64_t)(((double)round + gs_uniform(gs_next(&rng))) * (double)steps /
                                       ROUNDS),
                      recent = steps / ROUNDS + 1;
        if (step <= recent)
            continue;
        const bool steals = meter->label == GS_THIEF && meter->onset < step;
        const bool fell = gs_mean_of_observed(readings + step - recent, recent) <
                          FALLEN * gs_mean_of_observed(readings, step - recent);
        const double draw = gs_uniform(gs_next(&rng)),
                     tipped = BY_LOT + (steals ? THIEF_ON_A_TIP : ON_A_TIP);
        const char *reason = draw < BY_LOT                          ? "random"
                             : draw < tipped                        ? "tip"
                             : fell && draw < tipped + AFTER_A_FALL ? "fall"
                                                                    : NULL;
        if (!reason)
            continue;
        GS_SCRATCH(scratch);
        add_record(work, GS_INSPECTIONS, meter, step, gs_format(scratch, "%d,%s", steals, reason));
        if (steals && meter->attack)
            repair(&work->period, step + 1, meter, readings, true_use);
        return;
    }
}

void gs_do_fieldwork(const gs_fieldwork *work, gs_meter *meter, float *readings, float *true_use) {
    const uint64_t stream = gs_draw(work->stream, meter->key);
    if (work->tables)
        add_customer(work, meter, true_use, (gs_rng){.stream = gs_draw(stream, GS_CUSTOMERS)});
    if (work->has_events && meter->label != GS_THIEF)
        add_event(work, meter, readings, true_use, (gs_rng){.stream = gs_draw(stream, GS_EVENTS)});
    if (work->inspects)
        inspect(work, meter, readings, true_use,
                (gs_rng){.stream = gs_draw(stream, GS_INSPECTIONS)});
    if (work->inspects || work->has_events)
        gs_meter_fingerprint(meter, readings, work->period.steps);
}
