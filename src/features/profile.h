// The `profile` extractor: named features of a meter's level, spread, gaps, cycles and trends. They
// are shares, rates and amounts per step, so they are comparable between periods of different
// lengths and dates.
#pragma once

#include "src/features/feature_names.h"

// A null name ends it.
extern const gs_feature gs_profile_features[];

// `learned_steps` is the length of the period that the model was trained on. It decides whether the
// trend features average the readings by week, by day or not at all, so that scoring does as
// training did.
gs_extractor gs_profile_extractor(gs_pool *pool, const gs_columns *period, int64_t learned_steps);
// Follows the extractor's `apply`. Says that the steps before `start` lie outside the meter's
// history, so that they do not count as missing readings.
void gs_profile_start_history(const gs_extractor *extractor, int64_t start, float *features);
