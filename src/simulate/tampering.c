#include "src/simulate/tampering.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/resolution.h"
#include "src/simulate/draws.h"

typedef enum {
    FIXED_SHARE,   // a shunt or a magnet
    VARYING_SHARE, // the same with a poor contact, or some circuits wired around the meter
    PART_TIME,     // a bypass that is switched on for days at a time
    TIMETABLE,     // one that is on at certain hours, or on certain weekdays
    CAP,           // the meter stops counting above some load
    FIXED_AMOUNT,  // a steady load wired around the meter
    CREEPING,      // a share that deepens over weeks
    FROZEN,        // false readings, low and even
    AVERAGED,      // false readings, a share of each week's or day's mean
    NOTHING,       // a meter that has been stopped
    KINDS
} theft_kind;

// In percent. Most tampering that crews find slows the meter by a share.
static const int CHANCES[KINDS] = {38, 14, 13, 7, 8, 7, 5, 3, 1, 4};

typedef struct {
    theft_kind kind;
    double keep, spread, duty;
    double leak;  // the share that the meter still counts while a bypass is on
    double level; // the cap, or the amount, or the false reading
    int64_t run, phase;
    uint64_t stream;
} theft;

static double mean_use(const gs_changed_span *span) {
    return gs_mean_of_observed(span->readings + span->first, span->end - span->first);
}

static void set_reading(const gs_changed_span *span, int64_t step, double kwh) {
    if (!isnan(span->readings[step]))
        span->readings[step] = gs_round_to(span->resolution, kwh);
}

static theft draw_theft(const gs_changed_span *span, gs_rng *rng) {
    theft plan = {.keep = gs_draw_between(rng, 0.08, 0.76),
                  .spread = gs_draw_between(rng, 0.05, 0.4),
                  .duty = gs_draw_between(rng, 0.45, 0.92),
                  .stream = gs_next(rng)};
    for (int64_t left = gs_below(gs_next(rng), 100); (left -= CHANCES[plan.kind]) >= 0;)
        plan.kind++;
    const int64_t day = gs_max(1, gs_steps_in(span->period, GS_DAY));
    plan.phase = gs_below(gs_next(rng), 7 * day);
    plan.run =
        plan.kind == CREEPING
            ? gs_max(2, gs_steps_in(span->period, (int64_t)gs_draw_between(rng, 10, 90) * GS_DAY))
        : plan.kind == TIMETABLE || plan.kind == AVERAGED
            ? (day > 1 ? day : 7)
            : day * (int64_t)exp(gs_draw_between(rng, 0, 2.7));
    plan.level = mean_use(span) * (plan.kind == CAP            ? gs_draw_between(rng, 0.3, 0.95)
                                   : plan.kind == FIXED_AMOUNT ? gs_draw_between(rng, 0.25, 0.7)
                                                               : plan.keep);
    plan.leak = gs_below(gs_next(rng), 4) ? 0.7 * plan.keep : 0;
    return plan;
}

// What the meter shows at the step that lies `since` steps after the onset.
static double tampered(const theft *plan, double use, int64_t since) {
    const double noise = 2 * gs_uniform(gs_draw(plan->stream, (uint64_t)since)) - 1;
    const int64_t place = since + plan->phase;
    switch (plan->kind) {
    case VARYING_SHARE:
        return use * fmin(1, fmax(0, plan->keep + plan->spread * noise));
    case PART_TIME:
        return gs_uniform(gs_draw(~plan->stream, (uint64_t)(place / plan->run))) < plan->duty
                   ? use * plan->leak
                   : use;
    case TIMETABLE:
        return (double)(place % plan->run) < plan->duty * (double)(plan->run - 1) ? use * plan->leak
                                                                                  : use;
    case CAP:
        return fmin(use, plan->level);
    case FIXED_AMOUNT:
        return fmax(use - plan->level, fmin(use, 0));
    case CREEPING:
        return use * (1 - (1 - plan->keep) * fmin(1, (double)(since + 1) / (double)plan->run));
    case FROZEN:
        return plan->level * (1 + plan->spread * noise * (plan->duty < 0.7));
    case AVERAGED:
        return plan->level;
    case NOTHING:
        return 0;
    default:
        return use * plan->keep;
    }
}

bool gs_tamper(const gs_changed_span *span, gs_rng *rng) {
    theft plan = draw_theft(span, rng);
    const double before = mean_use(span);
    for (int64_t t = span->first; t < span->end; t++) {
        if (plan.kind == AVERAGED && (t - span->first) % plan.run == 0)
            plan.level = (plan.keep + 0.1) *
                         gs_mean_of_observed(span->readings + t, gs_min(plan.run, span->end - t));
        set_reading(span, t, tampered(&plan, span->readings[t], t - span->first));
    }
    return mean_use(span) < 0.92 * before;
}

void gs_add_solar_panels(const gs_changed_span *span, bool south, gs_rng *rng) {
    const double peak = gs_draw_between(rng, 0.3, 0.9), mean = mean_use(span);
    const bool exports = gs_below(gs_next(rng), 4) == 0; // and the meter nets it against use
    const uint64_t weather = gs_next(rng);
    const double cloudiness =
        gs_step_seconds(span->period) > GS_WEEK ? 0.1 : gs_draw_between(rng, 0.15, 0.6);
    for (int64_t t = span->first; t < span->end; t++) {
        const int64_t time = gs_step_time(span->period, t), day = gs_floor_div(time, GS_DAY);
        const double summer =
            (south ? 1 : -1) * cos(2 * M_PI * (double)(time + 10 * GS_DAY) / GS_YEAR);
        double sun = (0.58 + 0.42 * summer) *
                     (1 + cloudiness * (2 * gs_uniform(gs_draw(weather, (uint64_t)day)) - 1));
        if (gs_step_seconds(span->period) < GS_DAY)
            sun *= M_PI * fmax(0, -cos(2 * M_PI * (double)(time - day * GS_DAY) / GS_DAY));
        const double use = span->readings[t];
        set_reading(span, t,
                    exports ? use - 1.5 * peak * sun * mean : use * fmax(1 - peak * sun, 0.05));
    }
}

void gs_add_absence(const gs_changed_span *span, gs_rng *rng) {
    const double standby =
        gs_below(gs_next(rng), 4) ? mean_use(span) * gs_draw_between(rng, 0.02, 0.35) : 0;
    const double noise = gs_draw_between(rng, 0.02, 0.2);
    for (int64_t t = span->first; t < span->end; t++)
        set_reading(span, t, standby * (1 + noise * gs_draw_between(rng, -1, 1)));
}

void gs_add_new_tenant(const gs_changed_span *span, gs_rng *rng) {
    const double factor = exp(gs_draw_between(rng, -1.1, 1.1)), mean = mean_use(span),
                 swing = gs_draw_between(rng, 0.6, 1.5);
    for (int64_t t = span->first; t < span->end && mean > 0; t++)
        set_reading(span, t, factor * mean * pow(fmax(span->readings[t], 0) / mean, swing));
}
