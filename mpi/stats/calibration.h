// From a classifier's log-odds to a probability at the true share of thieves, and a verdict.
#pragma once

#include "mpi/stats/ranking.h"
#include "src/base/state.h"

typedef struct {
    double slope, intercept; // the slope is positive, so the order of the scores stays
    double threshold;        // the least probability that is flagged
} gs_calibration;

// Collective. Platt scaling, then the threshold with the best F1. The scores are log-odds for
// meters that the classifier was not fitted on, of both classes.
gs_calibration gs_calibration_fit(gs_comm *comm, const gs_scored *meters, int64_t count);

double gs_calibrate(const gs_calibration *calibration, double log_odds);

void gs_calibration_save(const gs_calibration *calibration, gs_state *group);
gs_status gs_calibration_load(const gs_state *group, gs_calibration *calibration, gs_error *error);
