#include "mpi/stats/calibration.h"

#include "src/features/innocence.h"

#include <math.h>

enum { MOST_ITERATIONS = 50, MOST_HALVINGS = 30 };
enum { LOSS, BY_SLOPE, BY_INTERCEPT, SLOPE_SLOPE, SLOPE_INTERCEPT, INTERCEPT_INTERCEPT, TERMS };

// Scores without signal would get a slope of zero or less, and lose their order.
static const double LEAST_SLOPE = 0.02;
// A weak pull toward a slope of 1, which decides where the scores hardly differ.
static const double SLOPE_PRIOR = 0.1;

typedef struct {
    gs_comm *comm;
    const gs_roc_curve *roc;
    double thief_target, honest_target;
} problem;

typedef struct {
    gs_calibration at;
    double term[TERMS];
} point;

double gs_calibrate(const gs_calibration *calibration, double log_odds, gs_innocent_cause cause) {
    return (1 - calibration->relief[cause]) /
           (1 + exp(-(calibration->slope * log_odds + calibration->intercept)));
}

gs_calibration gs_calibration_as_is(double odds_factor) {
    gs_calibration plain = {1, log(odds_factor), 0.5};
    for (int cause = 0; cause < GS_INNOCENT_CAUSES; cause++)
        plain.relief[cause] = 1 - gs_usual_discount(cause);
    return plain;
}

double gs_corrected(double probability, gs_correction correction) {
    const double odds = pow(probability, correction.steepness) * exp(correction.shift);
    return odds / (odds + pow(1 - probability, correction.steepness));
}

// Newton's method on the logarithm of the sum, which is nearly straight, with steps kept short.
gs_correction gs_correction_to_rate(gs_comm *comm, const double *probabilities, int64_t count,
                                    double steepness, double rate) {
    GS_SCRATCH(scratch);
    const double total = rate * (double)gs_total(comm, count);
    double *odds = GS_NEW(scratch, double, count), shift = 0;
    for (int64_t m = 0; m < count; m++)
        odds[m] = fmin(pow(probabilities[m] / (1 - probabilities[m]), steepness), 1e30);
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        gs_exact sums[2] = {0};
        const double factor = exp(shift);
        for (int64_t m = 0; m < count; m++) {
            const double p = factor * odds[m] / (1 + factor * odds[m]);
            gs_exact_add(&sums[0], p);
            gs_exact_add(&sums[1], p * (1 - p));
        }
        gs_sum_exact(comm, sums, 2);
        const double sum = gs_exact_value(&sums[0]),
                     step = log(total / sum) * sum / gs_exact_value(&sums[1]);
        if (!(fabs(step) > 1e-6))
            break;
        shift += fmax(-2, fmin(step, 2));
    }
    return (gs_correction){steepness, fmax(-30, fmin(shift, 30))};
}

// A cause keeps its usual discount unless the labels show that such meters steal as often as their
// scores say. The usual discount counts as this many expected thieves.
static void fit_reliefs(gs_comm *comm, const gs_scored *meters, int64_t count,
                        gs_calibration *calibration) {
    const double prior_thieves = 2;
    gs_exact expected[GS_INNOCENT_CAUSES] = {0};
    int64_t found[GS_INNOCENT_CAUSES] = {0};
    for (const gs_scored *meter = meters; meter < meters + count; meter++)
        if (meter->cause) {
            gs_exact_add(&expected[meter->cause],
                         gs_calibrate(calibration, meter->score, GS_NO_CAUSE));
            found[meter->cause] += meter->thief;
        }
    gs_sum_exact(comm, expected, GS_INNOCENT_CAUSES);
    gs_sum_i64(comm, found, GS_INNOCENT_CAUSES);
    for (int cause = 1; cause < GS_INNOCENT_CAUSES; cause++) {
        const double kept = ((double)found[cause] + prior_thieves * gs_usual_discount(cause)) /
                            (gs_exact_value(&expected[cause]) + prior_thieves);
        calibration->relief[cause] = fmax(0, 1 - kept);
    }
}

// The log-loss, with its first and second derivatives.
static point evaluate(const problem *fit, double slope, double intercept) {
    gs_exact sums[TERMS] = {0};
    const gs_roc_point *above = &fit->roc->above, *step = fit->roc->points;
    for (int64_t i = 0; i < fit->roc->count; i++, above = step++) {
        const double thieves = (double)(step->thieves - above->thieves);
        const double honest = (double)(step->honest - above->honest), meters = thieves + honest;
        const double expected = thieves * fit->thief_target + honest * fit->honest_target;
        const double x = step->score, z = slope * x + intercept, tail = exp(-fabs(z));
        const double p = (z >= 0 ? 1 : tail) / (1 + tail);
        const double residual = meters * p - expected, weight = meters * p * (1 - p);
        const double terms[TERMS] = {meters * (fmax(z, 0) + log1p(tail)) - expected * z,
                                     residual * x,
                                     residual,
                                     weight * x * x,
                                     weight * x,
                                     weight};
        for (int t = 0; t < TERMS; t++)
            gs_exact_add(&sums[t], terms[t]);
    }
    gs_sum_exact(fit->comm, sums, TERMS);
    point result = {.at = {slope, intercept, 0}};
    for (int t = 0; t < TERMS; t++)
        result.term[t] = gs_exact_value(&sums[t]);
    result.term[LOSS] += SLOPE_PRIOR * (slope - 1) * (slope - 1) / 2;
    result.term[BY_SLOPE] += SLOPE_PRIOR * (slope - 1);
    result.term[SLOPE_SLOPE] += SLOPE_PRIOR;
    result.term[INTERCEPT_INTERCEPT] += 1e-9;
    return result;
}

// One damped Newton step that keeps the slope in bounds. False once it gains nothing.
static bool improve(const problem *fit, point *best) {
    const double *t = best->term;
    const double coupling = t[SLOPE_INTERCEPT] / t[INTERCEPT_INTERCEPT];
    const double slope_step =
        fmax(LEAST_SLOPE - best->at.slope, -(t[BY_SLOPE] - coupling * t[BY_INTERCEPT]) /
                                               (t[SLOPE_SLOPE] - coupling * t[SLOPE_INTERCEPT]));
    const double intercept_step = -t[BY_INTERCEPT] / t[INTERCEPT_INTERCEPT] - coupling * slope_step;
    if (fabs(slope_step) + fabs(intercept_step) < 1e-5)
        return false;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const point tried = evaluate(fit, best->at.slope + ldexp(slope_step, -halvings),
                                     best->at.intercept + ldexp(intercept_step, -halvings));
        if (tried.term[LOSS] < t[LOSS]) {
            *best = tried;
            return true;
        }
    }
    return false;
}

gs_calibration gs_calibration_fit(gs_comm *comm, const gs_scored *meters, int64_t count) {
    GS_SCRATCH(scratch);
    const gs_roc_curve roc = gs_roc_build(scratch, comm, meters, count);
    // Platt's targets stop short of 0 and 1, so that separable scores still have an optimum.
    const problem fit = {comm, &roc, 1 - 1 / ((double)roc.thieves + 2),
                         1 / ((double)roc.honest + 2)};
    point best = evaluate(&fit, 1, 0);
    for (int i = 0; i < MOST_ITERATIONS; i++)
        if (!improve(&fit, &best))
            break;
    fit_reliefs(comm, meters, count, &best.at);
    best.at.threshold = gs_calibrate(&best.at, gs_roc_cut(comm, &roc), GS_NO_CAUSE);
    return best.at;
}

void gs_calibration_save(const gs_calibration *calibration, gs_state *group) {
    gs_state_put_real(group, "slope", calibration->slope);
    gs_state_put_real(group, "intercept", calibration->intercept);
    gs_state_put_real(group, "threshold", calibration->threshold);
    for (int cause = 1; cause < GS_INNOCENT_CAUSES; cause++)
        gs_state_put_real(gs_state_group(group, "relief"), gs_cause_name(cause),
                          calibration->relief[cause]);
}

gs_status gs_calibration_load(const gs_state *group, gs_calibration *calibration, gs_error *error) {
    *calibration = (gs_calibration){0};
    const gs_state *reliefs = gs_state_find(group, "relief");
    for (int cause = 1; cause < GS_INNOCENT_CAUSES; cause++) {
        double *relief = &calibration->relief[cause];
        if (gs_state_find(reliefs, gs_cause_name(cause)))
            GS_TRY(gs_state_get_real(reliefs, gs_cause_name(cause), relief, error));
        *relief = fmax(0, fmin(*relief, 1));
    }
    GS_TRY(gs_state_get_real(group, "slope", &calibration->slope, error));
    GS_TRY(gs_state_get_real(group, "intercept", &calibration->intercept, error));
    return gs_state_get_real(group, "threshold", &calibration->threshold, error);
}
