// Readings that are taken about once a month.
#pragma once

#include "readings/grid.h"

// Whether a row of daily steps, with `observed` readings, holds only such ones.
bool gs_is_read_monthly(const float *days, int64_t steps, int64_t observed);

// A reading on a monthly grid.
typedef struct {
    double value;
    int64_t time, month;
} gs_bill;

// Fills `months[grid->steps]` from bills on different days, in order of time. Of two whole bills in
// one month, one takes a neighbouring month that the meter skipped; it changes `bills` so. Other
// bills of a month are summed, and of registers the last one stands.
void gs_sum_bills(const gs_calendar *grid, bool cumulative, gs_bill *bills, int64_t count,
                  double *months);
