// The energy used between two readings of a cumulative register.
#pragma once

#include "src/readings/repairs.h"

// Exact for registers that were written with up to 15 digits. A fall is a rollover if that makes
// the use at most `most_use`; any other fall is a replaced meter, and gives NaN.
double gs_register_use(double before, double after, double most_use);

// For a row with a figure of use and two registers, any of which may be NaN. Its own figure stands,
// unless that is missing or a fallen register made it negative. Bills state the use with the
// multiplier applied, so the result has it taken off, as the registers do.
double gs_use_beside_registers(double use, double before, double after, double multiplier,
                               gs_repairs *repairs);

// How much a meter's register may rise in one step.
typedef struct {
    double usual;  // what a rollover may explain
    double utmost; // beyond this, the register is another meter's
} gs_rise_limits;

// Replaces `count` registers, NaN where missing, by the `count - 1` uses between them. `kwh` is the
// energy of one unit of the register.
gs_rise_limits gs_difference_registers(double *registers, int64_t count, double kwh,
                                       gs_repairs *repairs);
// The use between two registers whose neighbours are not at hand, or NaN.
double gs_use_within_limits(double before, double after, gs_rise_limits most, gs_repairs *repairs);

// Whether they fall 4 times or more, and over half as often as they rise, as use does.
bool gs_registers_look_like_use(const double *registers, int64_t count);

typedef enum { GS_HARDLY_CHANGES, GS_RISES_AND_FALLS, GS_ONLY_RISES, GS_TRENDS } gs_trend;

// Registers nearly always rise. Each reading is compared with the last one that is not missing.
gs_trend gs_trend_of(const float *readings, int64_t steps, int64_t least_changes);
