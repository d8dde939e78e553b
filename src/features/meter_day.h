// Rows that stand for one day of a meter.
#pragma once

#include "src/base/error.h"
#include "src/base/meter.h"

// A copy of the meter, in its group, under the ID "meter@2014-01-31". Refuses an ID too long for
// that.
gs_status gs_meter_on_day(const gs_meter *meter, int64_t time, gs_meter *day, gs_error *error);
