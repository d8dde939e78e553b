#include "readings/bills.h"

#include <math.h>

enum { LEAST_BILLS = 3, LEAST_WHOLE_DAYS = 20, MOST_BILLS_A_MONTH = 5 };

bool gs_is_read_monthly(const float *days, int64_t steps, int64_t observed) {
    if (observed < LEAST_BILLS || observed > steps / LEAST_WHOLE_DAYS + LEAST_BILLS)
        return false;
    int64_t months = 0;
    for (int64_t t = 0, before = -1; t < steps; t++) {
        if (isnan(days[t]))
            continue;
        months += before >= 0 && gs_is_about_a_month((t - before) * GS_DAY);
        before = t;
    }
    return 3 * months >= 2 * (observed - 1);
}

// A meter that is read around the turn of the month has two bills in some months, and none in
// others.
static void move_to_skipped_months(gs_bill *bills, int64_t count) {
    for (int64_t i = 0; i + 1 < count; i++) {
        gs_bill *first = &bills[i], *second = first + 1;
        if (first->month != second->month || second->time - first->time < LEAST_WHOLE_DAYS * GS_DAY)
            continue;
        if (i > 0 && first[-1].month < first->month - 1)
            first->month--;
        else if (i + 2 < count && second[1].month > second->month + 1)
            second->month++;
    }
}

void gs_sum_bills(const gs_calendar *grid, bool cumulative, gs_bill *bills, int64_t count,
                  double *months) {
    move_to_skipped_months(bills, count);
    for (int64_t month = 0, end = 0; month < grid->steps; month++) {
        const int64_t first = end;
        double sum = 0;
        for (; end < count && bills[end].month == month; end++)
            sum = bills[end].value + (cumulative ? 0 : sum);
        // So many are daily readings, of which the month needs nearly all.
        if (!cumulative && end - first > MOST_BILLS_A_MONTH)
            sum =
                gs_whole_step(sum, end - first,
                              (gs_step_time(grid, month + 1) - gs_step_time(grid, month)) / GS_DAY);
        months[month] = end > first ? sum : NAN;
    }
}
