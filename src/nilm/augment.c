#include "src/nilm/augment.h"

#include <math.h>

// At a strength of 1. A factor lies between e to the power of minus and plus its spread.
static const double OWN_SPREAD = 0.15, OTHER_POWER_SPREAD = 0.4, OTHER_SPEED_SPREAD = 0.6;
static const double MIXED_SHARE = 0.5, HEATER_SHARE = 0.3;

// A made-up heater stands for the ovens, irons and dryers of houses that training never saw.
static const double HEATER_WATTS = 1800, HEATER_SPREAD = 0.7, PAUSE_SPREAD = 1.5, JITTER = 0.5;
enum { MOST_BURSTS = 7 };
// No heater is added for an appliance with shorter activations, such as a kettle: it looks like
// one.
enum { LEAST_SECONDS_FOR_HEATERS = 900 };

static double draw_factor(gs_rng *rng, double spread) {
    return exp(spread * (2 * gs_uniform(gs_next(rng)) - 1));
}

float gs_draw_own_speed(gs_augmenter *augmenter) {
    return (float)draw_factor(&augmenter->rng, augmenter->strength * OWN_SPREAD);
}

float gs_draw_other_speed(gs_augmenter *augmenter) {
    return (float)draw_factor(&augmenter->rng, augmenter->strength * OTHER_SPEED_SPREAD);
}

// Adds the other window's mains, less its appliance and its base load: this window has its own.
static void add_other_load(const float *other, int64_t length, float gain, float *mains) {
    float lowest = INFINITY;
    for (int64_t i = 0; i < length; i++)
        lowest = fminf(lowest, fmaxf(other[i] - other[length + i], 0));
    for (int64_t i = 0; i < length; i++)
        mains[i] += gain * (fmaxf(other[i] - other[length + i], 0) - lowest);
}

// One burst, or several as under a thermostat, each up to about a third of the window.
static void add_heater(gs_rng *rng, int64_t length, float *mains) {
    const double steps = (double)length, watts = HEATER_WATTS * draw_factor(rng, HEATER_SPREAD);
    const double burst = pow(steps / 3, gs_uniform(gs_next(rng)));
    const double pause = 2 * burst * draw_factor(rng, PAUSE_SPREAD);
    const int64_t bursts = gs_next(rng) & 1 ? 1 : 2 + gs_below(gs_next(rng), MOST_BURSTS - 1);
    double from = steps * gs_uniform(gs_next(rng)) - ((double)bursts * (burst + pause) - pause) / 2;
    for (int64_t k = 0; k < bursts; k++) {
        const double until = from + burst * draw_factor(rng, JITTER);
        for (int64_t i = (int64_t)fmax(from, 0); (double)i < fmin(until, steps); i++)
            mains[i] += (float)(watts * (fmin(until, (double)i + 1) - fmax(from, (double)i)));
        from = until + pause * draw_factor(rng, JITTER);
    }
}

void gs_augment(gs_augmenter *augmenter, const float *own, const float *other, int64_t length,
                float *mains, float *appliance) {
    gs_rng *rng = &augmenter->rng;
    const double strength = augmenter->strength;
    const float gain = (float)draw_factor(rng, strength * OWN_SPREAD);
    for (int64_t i = 0; i < length; i++) {
        appliance[i] = gain * own[length + i];
        mains[i] = own[i] + (gain - 1) * fminf(own[length + i], own[i]);
    }
    if (gs_uniform(gs_next(rng)) < strength * MIXED_SHARE)
        add_other_load(other, length, (float)draw_factor(rng, strength * OTHER_POWER_SPREAD),
                       mains);
    if (augmenter->activation_seconds >= LEAST_SECONDS_FOR_HEATERS &&
        gs_uniform(gs_next(rng)) < strength * HEATER_SHARE)
        add_heater(rng, length, mains);
}
