#include "src/evidence/evidence.h"

#include "src/base/numeric.h"
#include "src/evidence/history.h"

#include "src/features/arrays.h"
#include "src/features/extractor.h"

// A fall counts if it takes this much of the use, and explains this much of the variation.
static const double LEAST_FALL = 0.2, LEAST_STRENGTH = 0.05;
// An empty home keeps at most this much of its use, and of its unevenness.
static const double STANDBY_USE = 0.3, STANDBY_UNEVENNESS = 0.4;

gs_examiner gs_examiner_create(gs_pool *pool, const gs_population *population) {
    const gs_columns *calendar = &population->calendar;
    if (calendar->kind == GS_NAMED_COLUMNS)
        return (gs_examiner){calendar};
    const int64_t week = gs_steps_in(calendar, GS_WEEK), steps = calendar->steps;
    const int64_t margin = gs_max(2, gs_min(week, steps / 8));
    return (gs_examiner){calendar, gs_change_finder_create(pool, steps, population->season, margin),
                         gs_max(3, gs_min(2 * week, steps / 4))};
}

static void find_fall(const gs_examiner *examiner, const float *use, gs_evidence *evidence) {
    const gs_change fall = gs_find_changes(examiner->finder, use).fall;
    if (fall.onset < 0 || fall.strength < LEAST_STRENGTH)
        return;
    const int64_t later = examiner->calendar->steps - fall.onset;
    const double read = gs_mean_of_observed(use + fall.onset, later);
    const double expected =
        fmax(read, 0) + fall.shortfall / (double)gs_count_observed(use + fall.onset, later);
    if (!(expected > 0 && isfinite(expected) && read <= (1 - LEAST_FALL) * expected))
        return;
    evidence->onset = fall.onset;
    evidence->read = read;
    evidence->expected = expected;
    evidence->unbilled_kwh = fall.shortfall;
}

// The mean change between neighbouring readings, against the mean reading.
static double unevenness(const float *use, int64_t count) {
    double moves = 0, level = 0;
    for (int64_t t = 1; t < count; t++)
        if (!isnan(use[t] + use[t - 1])) {
            moves += fabsf(use[t] - use[t - 1]);
            level += (use[t] + use[t - 1]) / 2;
        }
    return level > 0 ? moves / level : NAN;
}

static bool is_on_standby(const float *use, int64_t steps, const gs_evidence *evidence) {
    const int64_t onset = evidence->onset;
    return onset >= 0 && evidence->read <= STANDBY_USE * evidence->expected &&
           unevenness(use + onset, steps - onset) <= STANDBY_UNEVENNESS * unevenness(use, onset);
}

static void find_condition(const gs_examiner *examiner, const float *use, gs_evidence *evidence) {
    const int64_t steps = examiner->calendar->steps;
    int64_t end = steps, repeats = 0, first_repeat = steps;
    while (end > 0 && isnan(use[end - 1]))
        end--;
    for (int64_t t = end - 1; t >= 0 && (isnan(use[t]) || use[t] == use[end - 1]); t--)
        if (!isnan(use[t])) {
            repeats++;
            first_repeat = t;
        }
    if (repeats >= examiner->lasting) {
        evidence->condition = use[end - 1] == 0 ? GS_NO_USE : GS_STUCK;
        evidence->since = first_repeat;
    } else if (steps - end >= examiner->lasting) {
        evidence->condition = GS_SILENT;
        evidence->since = end;
    } else if (is_on_standby(use, steps, evidence)) {
        evidence->condition = GS_STANDBY;
        evidence->since = evidence->onset;
    }
}

gs_evidence gs_examine(const gs_examiner *examiner, const float *use) {
    gs_evidence evidence = {.onset = -1, .mean = NAN, .early = NAN, .late = NAN};
    if (!examiner->finder)
        return evidence;
    const int64_t steps = examiner->calendar->steps, observed = gs_count_observed(use, steps);
    int64_t zeros = 0;
    for (int64_t t = 0; t < steps; t++)
        zeros += use[t] == 0;
    evidence.mean = gs_mean_of_observed(use, steps);
    evidence.billed_kwh = fmax(evidence.mean, 0) * (double)observed;
    evidence.early = gs_mean_of_observed(use, steps / 4);
    evidence.late = gs_mean_of_observed(use + steps - steps / 4, steps / 4);
    evidence.zero_share = observed ? (double)zeros / (double)observed : 0;
    evidence.missing_share = (double)(steps - observed) / (double)steps;
    if (steps * gs_step_seconds(examiner->calendar) < GS_FEWEST_DAYS * GS_DAY)
        return evidence;
    find_fall(examiner, use, &evidence);
    find_condition(examiner, use, &evidence);
    return evidence;
}
