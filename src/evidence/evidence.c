#include "src/evidence/evidence.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/history.h"

// A fall counts if it takes this much of the use, and explains this much of the variation.
static const double LEAST_FALL = 0.2, LEAST_STRENGTH = 0.05;
// An empty home keeps at most this much of its use, and of its roughness.
static const double STANDBY_USE = 0.3, STANDBY_ROUGHNESS = 0.4;

// Habits move a household's log use by about this much, and a range spans so many errors each way.
static const double HABIT_DRIFT = 0.15, RANGE_ERRORS = 1.64;

gs_examiner gs_examiner_create(gs_pool *pool, const gs_population *population) {
    const gs_columns *calendar = &population->calendar;
    if (calendar->kind == GS_NAMED_COLUMNS)
        return (gs_examiner){calendar};
    const int64_t week = gs_steps_in(calendar, GS_WEEK), steps = calendar->steps;
    const int64_t margin = gs_max(2, gs_min(week, steps / 8));
    return (gs_examiner){calendar, gs_change_finder_create(pool, steps, population->season, margin),
                         gs_max(3, gs_min(2 * week, steps / 4)), population->season};
}

// The meter's mean use a step, month by month.
typedef struct {
    double highest;
    double highest_level; // against the season
    double log_error;     // of its level before some step, as a guide to its level after
} monthly_use;

static monthly_use use_by_month(const gs_examiner *examiner, const float *use, int64_t onset) {
    const int64_t steps = examiner->calendar->steps;
    const int64_t month =
        gs_clamp(gs_steps_in(examiner->calendar, GS_MONTH), 1, gs_max(1, steps / 4));
    monthly_use found = {0};
    double months = 0, sum = 0, squares = 0;
    for (int64_t t = 0; t + month <= steps; t += gs_max(1, month / 2)) {
        if (3 * gs_count_observed(use + t, month) < month)
            continue;
        const double level = gs_mean_of_observed(use + t, month);
        found.highest = fmax(found.highest, level);
        const double against_season = gs_level_against(examiner->season + t, use + t, month);
        found.highest_level = fmax(found.highest_level, against_season);
        const double relative = log(against_season);
        if (t + month <= onset && isfinite(relative))
            months++, sum += relative, squares += relative * relative;
    }
    const double variance =
        months > 2 ? fmax(0, squares / months - pow(sum / months, 2)) : HABIT_DRIFT;
    found.log_error = sqrt(HABIT_DRIFT * HABIT_DRIFT + 2 * variance / fmax(months, 2));
    return found;
}

static void find_fall(const gs_examiner *examiner, const float *use, gs_evidence *evidence) {
    const gs_changes changes = gs_find_changes(examiner->finder, use);
    const gs_change fall = changes.fall;
    const int64_t steps = examiner->calendar->steps, later = steps - fall.onset;
    const monthly_use months = use_by_month(examiner, use, fall.onset);
    evidence->room_kwh =
        fmax(0, months.highest * (double)gs_count_observed(use, steps) - evidence->billed_kwh);
    if (fall.onset < 0 || fall.strength < LEAST_STRENGTH)
        return;
    const double read = fmax(0, gs_mean_of_observed(use + fall.onset, later));
    // A rise in autumn can also be fitted as a very strong season, with a fall that offsets it.
    if (changes.rise.strength > fall.strength && read > gs_mean_of_observed(use, fall.onset))
        return;
    const double count = (double)gs_count_observed(use + fall.onset, later);
    // A theft may hide the meter's only winter, which its highest month then cannot stand for.
    const double ceiling =
        fmax(months.highest,
             months.highest_level * gs_mean_of_observed(examiner->season + fall.onset, later));
    const double expected = fmin(read + fall.shortfall / count, ceiling);
    if (!(expected > 0 && isfinite(expected) && read <= (1 - LEAST_FALL) * expected))
        return;
    const double spread = exp(RANGE_ERRORS * months.log_error);
    evidence->onset = fall.onset;
    evidence->read = read;
    evidence->expected = expected;
    evidence->unbilled_kwh = (expected - read) * count;
    evidence->least_kwh = fmax(0, expected / spread - read) * count;
    evidence->most_kwh = (fmin(expected * spread, ceiling) - read) * count;
}

void gs_assume_usual_theft(gs_evidence *evidence, double share) {
    evidence->unbilled_kwh = fmin(share * evidence->billed_kwh, evidence->room_kwh);
    evidence->least_kwh = 0;
    evidence->most_kwh = fmin(2 * evidence->unbilled_kwh, evidence->room_kwh);
}

static bool is_on_standby(const float *use, int64_t steps, const gs_evidence *evidence) {
    const int64_t onset = evidence->onset;
    return onset >= 0 && evidence->read <= STANDBY_USE * evidence->expected &&
           gs_roughness(use + onset, steps - onset) <= STANDBY_ROUGHNESS * gs_roughness(use, onset);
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
    int64_t first = 0;
    while (first < steps - 1 && isnan(use[first]))
        first++;
    evidence.missing_share = 1 - (double)observed / (double)(steps - first);
    if (steps * gs_step_seconds(examiner->calendar) < GS_FEWEST_DAYS * GS_DAY)
        return evidence;
    find_fall(examiner, use, &evidence);
    find_condition(examiner, use, &evidence);
    return evidence;
}
