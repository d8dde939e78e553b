// From a classifier's log-odds to a probability at the true share of thieves, and a verdict.
#pragma once

#include "mpi/stats/ranking.h"
#include "src/base/meter.h"
#include "src/base/state.h"

// A threshold that no probability reaches.
#define GS_FLAGS_NO_ONE 2.0

typedef struct {
    double slope, intercept; // the slope is positive, so the order of the scores stays
    double threshold;        // the least probability that is flagged
    // The share of its probability that a meter with an innocent cause gives up; 0 for no cause.
    double relief[GS_INNOCENT_CAUSES];
} gs_calibration;

// Collective. Platt scaling, the relief of each cause, then the threshold with the best F1. The
// scores are log-odds for meters that the classifier was not fitted on, of both classes.
gs_calibration gs_calibration_fit(gs_comm *comm, const gs_scored *meters, int64_t count);

// Without any meters to fit on: the classifier's own odds, times `odds_factor`.
gs_calibration gs_calibration_as_is(double odds_factor);
double gs_calibrate(const gs_calibration *calibration, double log_odds, gs_innocent_cause cause);

double gs_shifted(double probability, double log_odds);
// Collective. The change in log-odds after which the probabilities add up to `total`.
double gs_shift_to_total(gs_comm *comm, const double *probabilities, int64_t count, double total);

void gs_calibration_save(const gs_calibration *calibration, gs_state *group);
gs_status gs_calibration_load(const gs_state *group, gs_calibration *calibration, gs_error *error);
