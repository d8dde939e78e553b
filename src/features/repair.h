// Takes out of a meter's readings what is plainly not its use at that step. Features, onsets, kWh
// and charts all see the series that this leaves.
#pragma once

#include "src/base/columns.h"

// In place. A glitch, far above all of the meter's other readings, becomes a gap. A bill, which
// holds the use of the empty steps before it, is spread over them, or becomes a gap too where
// no later readings give a pattern for it. `scratch` has room for `steps` values.
void gs_repair_readings(const gs_columns *period, float *readings, int64_t steps, float *scratch);
