// Where a meter's level of use changed, and by how much.
//
// One step is fitted to the logarithm of the readings by least squares. Given a seasonal curve, the
// fit also learns how strongly this meter follows it, so that a spring is not taken for a theft.
#pragma once

#include "src/base/pool.h"
#include "src/features/packing.h"

// A meter's readings without their gaps, and the log season at each.
typedef struct {
    gs_reading_places places;
    float *use, *season;
} gs_packed_use;

gs_packed_use gs_packed_use_create(gs_pool *pool, int64_t steps);
// Takes the steps from `first` up to `end`, and returns the number of readings. Negative readings
// count as zero.
int64_t gs_pack_use(const float *readings, const float *log_season, int64_t first, int64_t end,
                    const gs_packed_use *packed);

typedef struct {
    int64_t before;          // how many readings precede the step; 0 if there is none
    float gain, sensitivity; // the fall in the sum of squares, and the sensitivity with this step
} gs_step_fit;

typedef struct {
    gs_step_fit fall, rise;
    float sensitivity, residual_squares; // without a step
} gs_steps_found;

// The fit itself, on readings without gaps. `residual` comes as log use less the log season, and is
// left as the residual of the fit without a step. `season` has a mean of 0. `penalty` pulls the
// sensitivity towards 1. `scratch` has room for three times `count` values.
gs_steps_found gs_fit_steps(float *residual, const float *season, int64_t count, int64_t margin,
                            float penalty, float *scratch);

typedef struct {
    int64_t onset;       // the first step at the new level; -1 if there is no such change
    float before, after; // mean use per step, in an average season
    float strength;      // the share of the non-seasonal variation that the change explains
    float shortfall;     // use expected from the onset on at the old level, less what was read
} gs_change;

typedef struct {
    gs_change fall, rise; // the best-fitting change in each direction
} gs_changes;

typedef struct gs_change_finder gs_change_finder;

// For series of `steps` steps, with at least `margin` readings on each side of a change.
// `season` is null, or the typical use at each step in any unit; NaN or zero where unknown.
gs_change_finder *gs_change_finder_create(gs_pool *pool, int64_t steps, const float *season,
                                          int64_t margin);
// Allocates nothing. Gaps are skipped, and negative readings count as zero.
gs_changes gs_find_changes(const gs_change_finder *finder, const float *readings);
