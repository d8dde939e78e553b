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

// From probabilities among the inspected to those among all meters: the log-odds are multiplied by
// `steepness`, and then moved by `shift`.
typedef struct {
    double steepness, shift;
} gs_correction;

double gs_corrected(double probability, gs_correction correction);
// Collective. The correction of this steepness after which the probabilities have the mean `rate`.
gs_correction gs_correction_to_rate(gs_comm *comm, const double *probabilities, int64_t count,
                                    double steepness, double rate);

void gs_calibration_save(const gs_calibration *calibration, gs_state *group);
gs_status gs_calibration_load(const gs_state *group, gs_calibration *calibration, gs_error *error);
