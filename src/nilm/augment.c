#include "src/nilm/augment.h"

#include "src/nilm/power.h"

#include <math.h>
#include <string.h>

// These hold at a strength of 1. A random factor lies between exp(-spread) and exp(spread).
// An appliance with a programme is varied less, and is never moved to another house's window,
// because more made it worse in unseen houses.
static const double POWER_SPREAD = 0.2, SPEED_SPREAD = 0.35, PROGRAMME_SPREAD = 0.15;
static const double OTHER_POWER_SPREAD = 0.4, OTHER_SPEED_SPREAD = 0.6;
static const double MOVED_SHARE = 0.5, MIXED_SHARE = 0.5, HEATER_SHARE = 0.3;

// A made-up heater stands for the ovens, irons and dryers of houses that training never saw.
static const double HEATER_WATTS = 1800, HEATER_SPREAD = 0.7, PAUSE_SPREAD = 1.5, JITTER = 0.5;
enum { MOST_BURSTS = 7 };
// A burst resembles an appliance within these multiples of its usual length and power.
static const float ALIKE_LENGTH = 3, LEAST_ALIKE_POWER = 0.65f, MOST_ALIKE_POWER = 1.6f;

static double draw_factor(gs_rng *rng, double spread) {
    return exp(spread * (2 * gs_uniform(gs_next(rng)) - 1));
}

static bool has_programme(const gs_coding *coding, int appliance) {
    return gs_has_programme(&coding->targets[appliance]);
}

static float draw_own_factor(gs_augmenter *augmenter, int appliance, double spread) {
    spread = has_programme(augmenter->coding, appliance) ? PROGRAMME_SPREAD : spread;
    return (float)draw_factor(&augmenter->rng, augmenter->strength * spread);
}

float gs_draw_own_speed(gs_augmenter *augmenter) {
    return draw_own_factor(augmenter, augmenter->focus, SPEED_SPREAD);
}

float gs_draw_other_speed(gs_augmenter *augmenter) {
    return (float)draw_factor(&augmenter->rng, augmenter->strength * OTHER_SPEED_SPREAD);
}

static float *power_of(const gs_coding *coding, float *window, int appliance) {
    return window + (GS_APPLIANCE + appliance) * coding->window;
}

static bool runs_in(const gs_coding *coding, float *window, int appliance) {
    const float *watts = power_of(coding, window, appliance);
    for (int64_t i = 0; i < coding->window; i++)
        if (watts[i] > coding->targets[appliance].gate_watts)
            return true;
    return false;
}

static void vary_power(gs_augmenter *augmenter, float *window, int appliance) {
    const gs_coding *coding = augmenter->coding;
    const float gain = draw_own_factor(augmenter, appliance, POWER_SPREAD);
    float *mains = window, *watts = power_of(coding, window, appliance);
    for (int64_t i = 0; i < coding->window; i++) {
        mains[i] += isnan(watts[i]) ? 0 : (gain - 1) * fminf(watts[i], mains[i]);
        watts[i] *= gain;
    }
}

// Plugs and mains are not read at the same instants, so their edges often lie a step apart. With
// nothing left but the appliance, they agree.
static void keep_only(const gs_coding *coding, float *window, int appliance) {
    const size_t size = (size_t)coding->window * sizeof *window;
    memcpy(window, power_of(coding, window, appliance), size);
    for (int a = 0; a < coding->appliances; a++)
        if (a != appliance)
            memset(power_of(coding, window, a), 0, size);
}

// A house has one base load, and runs each appliance once at a time. So the appliances of `other`
// come along only if `own` does not run them, and its base load only if `own` has none.
static void add_other_load(gs_augmenter *augmenter, float *own, float *other, bool with_base) {
    const gs_coding *coding = augmenter->coding;
    const int64_t length = coding->window;
    float *rest = other, base = INFINITY;
    for (int a = 0; a < coding->appliances; a++) {
        const bool comes = !runs_in(coding, own, a);
        float *watts = power_of(coding, other, a), *truth = power_of(coding, own, a);
        for (int64_t i = 0; i < length; i++) {
            const float known = isnan(watts[i]) ? 0 : watts[i];
            rest[i] = rest[i] > known ? rest[i] - known : 0;
            own[i] += comes ? known : 0;
            truth[i] += comes || isnan(watts[i]) ? watts[i] : 0;
        }
    }
    for (int64_t i = 0; i < length; i++)
        base = rest[i] < base ? rest[i] : base;
    const float gain =
        (float)draw_factor(&augmenter->rng, augmenter->strength * OTHER_POWER_SPREAD);
    for (int64_t i = 0; i < length; i++)
        own[i] += gain * (rest[i] - (with_base ? 0 : base));
}

// One burst, or several as under a thermostat, each up to about a third of the window.
static void draw_heater(gs_rng *rng, int64_t length, float *heater) {
    const double steps = (double)length, watts = HEATER_WATTS * draw_factor(rng, HEATER_SPREAD);
    const double burst = pow(steps / 3, gs_uniform(gs_next(rng)));
    const double pause = 2 * burst * draw_factor(rng, PAUSE_SPREAD);
    const int64_t bursts = gs_next(rng) & 1 ? 1 : 2 + gs_below(gs_next(rng), MOST_BURSTS - 1);
    double from = steps * gs_uniform(gs_next(rng)) - ((double)bursts * (burst + pause) - pause) / 2;
    for (int64_t k = 0; k < bursts; k++) {
        const double until = from + burst * draw_factor(rng, JITTER);
        for (int64_t i = (int64_t)fmax(from, 0); (double)i < fmin(until, steps); i++)
            heater[i] += (float)(watts * (fmin(until, (double)i + 1) - fmax(from, (double)i)));
        from = until + pause * draw_factor(rng, JITTER);
    }
}

// A burst of one or two steps may cover them only in part, so its power tells nothing.
static bool resembles(const gs_target *target, int64_t steps, float watts) {
    const float power = watts / target->unit_watts;
    return !gs_has_programme(target) && (double)steps <= ALIKE_LENGTH * target->activation_steps &&
           (steps <= 2 || (power >= LEAST_ALIKE_POWER && power <= MOST_ALIKE_POWER));
}

// Where a burst could not be told from a short appliance, such as a kettle, that one's truth
// becomes unknown. Any other burst teaches it what it is not.
static void add_heater(gs_augmenter *augmenter, float *window) {
    const gs_coding *coding = augmenter->coding;
    float heater[GS_MOST_WINDOW] = {0};
    draw_heater(&augmenter->rng, coding->window, heater);
    for (int64_t first = 0, end; first < coding->window; first = end + 1) {
        float watts = 0;
        for (end = first; end < coding->window && heater[end] > 0; end++) {
            window[end] += heater[end];
            watts = fmaxf(watts, heater[end]);
        }
        for (int a = 0; a < coding->appliances; a++)
            if (resembles(&coding->targets[a], end - first, watts))
                for (int64_t i = first; i < end; i++)
                    power_of(coding, window, a)[i] = NAN;
    }
}

static bool happens(gs_augmenter *augmenter, double share) {
    return gs_uniform(gs_next(&augmenter->rng)) < augmenter->strength * share;
}

void gs_augment(gs_augmenter *augmenter, float *own, float *other) {
    const gs_coding *coding = augmenter->coding;
    for (int a = 0; a < coding->appliances; a++) {
        vary_power(augmenter, own, a);
        vary_power(augmenter, other, a);
    }
    const bool moves = !has_programme(coding, augmenter->focus) &&
                       runs_in(coding, own, augmenter->focus) && happens(augmenter, MOVED_SHARE);
    if (moves)
        keep_only(coding, own, augmenter->focus);
    if (moves || happens(augmenter, MIXED_SHARE))
        add_other_load(augmenter, own, other, moves);
    if (gs_any_has_programme(coding) && happens(augmenter, HEATER_SHARE))
        add_heater(augmenter, own);
}
