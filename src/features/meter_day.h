// Rows that stand for one day of a meter.
#pragma once

#include "src/base/error.h"
#include "src/base/meter.h"

// Copies the meter under an ID such as "meter@2014-01-31". The copy keeps the meter's group, so all
// its days stay on one side of a split. Fails if the new ID would be too long.
gs_status gs_meter_on_day(const gs_meter *meter, int64_t time, gs_meter *day, gs_error *error);
