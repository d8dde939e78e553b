#include "src/simulate/attack.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/resolution.h"
#include "src/simulate/draws.h"

typedef struct {
    const gs_attack *attack;
    gs_rng rng;
    double factor; // of GS_SCALE_ALL
    double taken;
    bool changed;
} tampering;

int64_t gs_attack_cycle(const gs_columns *period) {
    return gs_step_seconds(period) < GS_DAY ? gs_steps_in(period, GS_DAY) : 7;
}

static double draw_factor(tampering *with) {
    return gs_draw_between(&with->rng, with->attack->least_factor, with->attack->most_factor);
}

static void set_reading(tampering *with, float *reading, double value) {
    const float rounded = gs_round_to(with->attack->resolution, value);
    if (!isnan(*reading) && rounded != *reading) {
        with->taken += (double)*reading - rounded;
        with->changed = true;
        *reading = rounded;
    }
}

static void cut_span(tampering *with, float *readings, int64_t steps) {
    const int64_t cycle = with->attack->cycle, shortest = cycle / 4 + 1;
    const int64_t length = shortest + gs_below(gs_next(&with->rng), cycle - shortest + 1);
    const int64_t first = gs_below(gs_next(&with->rng), cycle - length + 1);
    for (int64_t t = 0; t < steps; t++)
        if ((t >= first && t < first + length) != with->attack->keep_span)
            set_reading(with, &readings[t], 0);
}

static void flatten(tampering *with, float *readings, int64_t steps) {
    const double mean = gs_mean_of_observed(readings, steps);
    for (int64_t t = 0; !isnan(mean) && t < steps; t++)
        set_reading(with, &readings[t],
                    mean * (with->attack->kind == GS_SCALE_MEAN ? draw_factor(with) : 1));
}

static void reverse(tampering *with, float *readings, int64_t steps) {
    for (int64_t early = 0, late = steps - 1; early < late;) {
        const float first = readings[early], last = readings[late];
        if (!isnan(first) && !isnan(last)) {
            with->changed |= first != last;
            readings[early] = last;
            readings[late] = first;
        }
        early += isnan(first) || !isnan(last);
        late -= isnan(last) || !isnan(first);
    }
}

static void attack_cycle(tampering *with, float *readings, int64_t steps) {
    const int kind = with->attack->kind;
    if (kind == GS_CUT_SPAN)
        cut_span(with, readings, steps);
    else if (kind == GS_SCALE_MEAN || kind == GS_REPORT_MEAN)
        flatten(with, readings, steps);
    else if (kind == GS_REVERSE)
        reverse(with, readings, steps);
    else
        for (int64_t t = 0; t < steps; t++)
            set_reading(with, &readings[t],
                        readings[t] * (kind == GS_SCALE_ALL ? with->factor : draw_factor(with)));
}

void gs_attack_apply(const gs_attack *attack, float *readings, int64_t steps, gs_meter *meter) {
    tampering with = {attack, {.stream = attack->stream}};
    with.factor = draw_factor(&with);
    for (int64_t first = attack->onset; first < steps; first += attack->cycle)
        attack_cycle(&with, readings + first, gs_min(attack->cycle, steps - first));
    if (!with.changed)
        return;
    meter->label = GS_THIEF;
    meter->attack = (int8_t)attack->kind;
    meter->onset = (int32_t)attack->onset;
    meter->stolen_kwh = (float)with.taken;
}
