// What is left of an area's loss when all its causes are taken out.
//
// It has three parts, all in proportion to a scale that follows the supply. One is new at each
// step: the supply meter's error and the estimates of gaps. One drifts, as an autoregression of
// order 1: weather on the lines, and loads that no term of the fit describes. One is a rhythm that
// repeats each day or week, as street lights do. Without the last two, any meter whose use drifts
// or has a rhythm would seem to explain them. Whitening turns a series with such noise into
// independent errors of variance 1: it shrinks the rhythm, and runs a Kalman filter for the drift.
#pragma once

#include "src/balance/books.h"

typedef struct {
    int64_t steps, cycle;
    double *inverse_scale;
    double rhythm;       // how much of a series' mean at each phase of the cycle is taken out
    double *phase_share; // each step's weight in that mean
    double *weight, *keep, *gain; // the filter
    float *outlier;               // multiplies each step's variance
    double white, drift;          // standard deviations, as shares of the supply
} gs_noise;

static inline double gs_noise_size(const gs_noise *noise) {
    return hypot(noise->white, noise->drift);
}

// Starts as white noise of 2%.
gs_noise gs_noise_create(gs_pool *pool, const gs_books *books);
// Fits it to the residuals of a fit that used up so many degrees of freedom. `unsure` is the part
// of the fit that is a rough guess, at each step.
void gs_noise_fit(gs_noise *noise, const gs_books *books, const float *residuals,
                  const float *unsure, double used_up);
