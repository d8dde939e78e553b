// Applying an area's noise to series.
#pragma once

#include "src/balance/noise.h"

// A panel holds this many series step by step, so that a filter runs down all of them at once.
enum { GS_PANEL = 32 };

// In place: divides a series by the noise's scale, and shrinks its rhythm.
void gs_noise_level_out(const gs_noise *noise, double *series);
// In place: multiplies a series by the inverse of the noise's covariance.
void gs_noise_divide(const gs_noise *noise, double *series);
// The sum of squares of each of a panel's series, once whitened.
void gs_noise_measure_panel(const gs_noise *noise, const float *panel, double *squares);
