// Which meters a pass over the readings keeps. Not collective.
#pragma once

#include "src/base/meter.h"

// Draws about a thousand of `meters`. One that is drawn is also drawn for any smaller count.
bool gs_is_sampled(const gs_meter *meter, int64_t meters);
void gs_sort_keys(uint64_t *keys, int64_t count);
bool gs_is_among(const gs_meter *meter, const uint64_t *sorted_keys, int64_t count);
