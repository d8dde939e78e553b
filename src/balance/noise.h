// What is left of an area's loss when all its causes are taken out.
//
// It has two parts, both in proportion to the supply. One is new at each step: the supply meter's
// error and the estimates of gaps. The other drifts, as an autoregression of order 1: weather on
// the lines, and loads that no term of the fit describes. Without the second, any meter whose use
// drifts would seem to explain the drift. A Kalman filter turns a series with such noise into
// independent errors of variance 1, which is called whitening.
#pragma once

#include "src/balance/books.h"

// Whitening is, from a state of 0: error = x[t] * inverse_scale[t] - state; the result is
// error * weight[t]; and the next state is keep[t] * state + gain[t] * x[t].
typedef struct {
    int64_t steps;
    double *inverse_scale, *weight, *keep, *gain;
    float *outlier; // multiplies each step's variance
    double white;   // the first part's standard deviation, as a share of the supply
    double drift;   // the second part's
} gs_noise;

// Starts as white noise of 2%.
gs_noise gs_noise_create(gs_pool *pool, const gs_books *books);
// Fits it to the residuals of a fit that used up so many degrees of freedom.
// `unsure` is the part of the fit that is a rough guess, at each step.
void gs_noise_fit(gs_noise *noise, const gs_books *books, const float *residuals,
                  const float *unsure, double used_up);
// In place: multiplies a series by the inverse of the noise's covariance.
void gs_noise_divide(const gs_noise *noise, double *series);
