// Readings that are taken about once a month, alone or beside daily ones, and that do not say which
// days they are for. Their dates and sizes must show which are bills.
#pragma once

#include "src/readings/repairs.h"
#include "src/readings/steps.h"

// A reading that is a day's use, or a bill for about a month's.
typedef struct {
    double value;
    int32_t day;   // since 1970
    int32_t month; // for gs_sum_months to use
    bool is_bill;
} gs_dated;

bool gs_are_mostly_monthly(int64_t readings, int64_t month_long_gaps);

// A quick test of a row of daily steps, with `observed` readings. If it fails, gs_mark_bills would
// find none.
bool gs_may_hold_bills(const float *days, int64_t steps, int64_t observed);

// The readings of such a row, none marked. Returns their number.
int64_t gs_list_days(const gs_columns *calendar, const float *days, gs_dated *list);

// These take one meter's readings, on different days and in order of time.

// Marks each stretch of three or more that are mostly a month apart and, if the meter also has
// daily readings, far larger than those. Returns how many.
int64_t gs_mark_bills(gs_dated *list, int64_t count);

// For a calendar of months, on which all are bills unless the meter is read daily at some time.
void gs_mark_among_bills(gs_dated *list, int64_t count, bool cumulative);

// Fills `months[calendar->steps]`. Of two whole bills in one month, one takes a neighbouring month
// that the meter skipped. Other bills of a month are summed, and of registers the last one stands.
// A month with daily readings follows the rule of gs_whole_step, without its bills.
void gs_sum_months(const gs_columns *calendar, bool cumulative, gs_dated *list, int64_t count,
                   gs_repairs *repairs, double *months);
