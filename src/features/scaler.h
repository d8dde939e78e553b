// Brings a row's values to a common scale, with constants that were fitted on the training rows.
// A series has one set of constants for all its steps, which keeps its shape and its level.
// Named features have one set each.
#pragma once

#include "src/base/columns.h"

// In the order of the --scaling option's words.
typedef enum {
    GS_SCALE_NONE,
    GS_SCALE_STANDARD,   // mean 0, deviation 1
    GS_SCALE_MINMAX,     // the training rows' range becomes [0, 1]
    GS_SCALE_LOG,        // standardised logarithms
    GS_SCALE_LOG_MINMAX, // logarithms in [0, 1]
    GS_SCALE_QUANTILE,   // the share of training values below, in [0, 1]
    GS_SCALINGS
} gs_scaling;

enum { GS_SCALER_KNOTS = 129 };

// A value first passes through the kind's transform (none, logarithm or quantile), and then becomes
// (transformed - shift) * factor.
typedef struct {
    float knee; // the logarithm is sign(x) log(1 + |x| / knee)
    float shift, factor;
    float mean; // of the training values after scaling; it stands in for missing ones
} gs_scale;

typedef struct {
    gs_scaling kind;
    int64_t steps, sets; // `sets` is 1 or `steps`
    const gs_scale *scales;
    const float *knots; // [sets][GS_SCALER_KNOTS] evenly spaced quantiles, for GS_SCALE_QUANTILE
} gs_scaler;

void gs_scaler_save(const gs_scaler *scaler, gs_state *group);
// Checks a group that may be damaged or absent. The group must outlive the scaler.
gs_status gs_scaler_open(const gs_state *group, const gs_columns *columns, gs_scaler *scaler,
                         gs_error *error);

// Both read and write `steps` values, and may work in place. The first keeps a missing value NaN;
// the second gives it the training mean, so that all its results are finite.
void gs_scale_row(const gs_scaler *scaler, const float *row, float *out);
void gs_scale_and_fill_row(const gs_scaler *scaler, const float *row, float *out);
