// The rise and fall that all meters share: weather, weekends and holidays.
#pragma once

#include <stdint.h>

// With fewer readings at a step, their median would show single meters and not the season.
enum { GS_FEWEST_FOR_A_SEASON = 20 };

// Fills `log_season[steps]` from a sample's `use[meters][steps]`. A step's value depends only on
// that step and earlier ones, so it can be used for a meter as of any day. Returns the number of
// steps that had enough readings; each other step repeats the one before.
int64_t gs_fit_season(const float *use, int64_t meters, int64_t steps, float *log_season);
