// A Bayesian regression of an area's loss on a few of many candidate series, called columns.
//
// Terms enter and leave one at a time. Each has a normal prior on its coefficient, and the
// coefficients are integrated out. For every column, in the fit or not, two numbers are kept up to
// date: its information (its squared length, less what the terms in the fit account for) and its
// score (its product with the residuals). They give the Bayes factor of adding it in a few
// operations. This is the bookkeeping of Tipping and Faul's fast relevance vector machine.
#pragma once

#include "src/balance/whitening.h"

typedef struct {
    int32_t column;
    int32_t tag; // the caller's
    float mean, variance;
} gs_term;

typedef struct {
    gs_pool *pool;
    const gs_noise *noise;
    int64_t steps;
    int32_t columns;
    float **panels; // the columns, several side by side in each
    int64_t panel_capacity;

    // The rest is set by gs_regression_restart.
    gs_pool *fit_pool;
    int32_t count, capacity; // of terms
    gs_term *terms;
    double *coefficient; // of each term
    double *covariance;  // [capacity][capacity]
    double *information, *score;
    struct gs_products *products;
} gs_regression;

gs_regression gs_regression_create(gs_pool *pool, const gs_noise *noise);
// Returns its number. It can be used after the next restart.
int32_t gs_regression_add_column(gs_regression *fit, const float *values);
// Adds `factor` times a column to a series.
void gs_regression_accumulate(const gs_regression *fit, int32_t column, double factor,
                              float *series);

// Fits the same terms anew, after the noise or the columns have changed.
void gs_regression_restart(gs_regression *fit, const float *loss, int32_t capacity);
// The new term comes last.
void gs_regression_enter(gs_regression *fit, gs_term term);
// The last term takes the place of the one that leaves.
void gs_regression_leave(gs_regression *fit, int32_t position);
// What a column's information and score would be if a term left.
void gs_regression_without(const gs_regression *fit, int32_t position, int32_t column,
                           double *information, double *score);

// Returns the degrees of freedom that the fit has used up.
double gs_regression_residuals(const gs_regression *fit, const float *loss, float *residuals);
