#include "src/readings/bills.h"

#include "src/base/simd.h"

#include <math.h>

enum { LEAST_BILLS = 3, LEAST_WHOLE_DAYS = 20, MOST_BILLS_A_MONTH = 5, TIMES_A_DAY = 5 };

bool gs_are_mostly_monthly(int64_t readings, int64_t month_long_gaps) {
    return readings >= LEAST_BILLS && 3 * month_long_gaps >= 2 * (readings - 1);
}

// Counts the readings that a gap of 20 days may follow. Every other day of the gap is enough to
// look at.
GS_VECTORISED bool gs_may_hold_bills(const float *days, int64_t steps, int64_t observed) {
    if (steps - observed < (LEAST_BILLS - 1L) * LEAST_WHOLE_DAYS)
        return false;
    int32_t gaps = 0;
    for (int64_t t = 0; t + LEAST_WHOLE_DAYS < steps; t++) {
        int32_t opens = !isnan(days[t]);
#pragma GCC unroll 10
        for (int later = 1; later < LEAST_WHOLE_DAYS; later += 2)
            opens &= !!isnan(days[t + later]);
        gaps += opens;
    }
    return gaps >= LEAST_BILLS - 1;
}

int64_t gs_list_days(const gs_columns *calendar, const float *days, gs_dated *list) {
    int64_t count = 0;
    for (int64_t t = 0; t < calendar->steps; t++)
        if (!isnan(days[t]))
            list[count++] = (gs_dated){days[t], (int32_t)(calendar->start / GS_DAY + t)};
    return count;
}

// It has readings on the days before and after it. One of them would not be enough, since the last
// bill may come on the eve of the first daily reading.
static bool is_surely_daily(const gs_dated *list, int64_t count, int64_t i) {
    return i > 0 && i + 1 < count && list[i + 1].day - list[i - 1].day == 2;
}

// NaN if the meter has no daily readings.
static double use_a_day(const gs_dated *list, int64_t count) {
    double sum = 0;
    int64_t days = 0;
    for (int64_t i = 0; i < count; i++)
        if (is_surely_daily(list, count, i)) {
            sum += fabs(list[i].value);
            days++;
        }
    return days ? sum / (double)days : NAN;
}

// Readings of a day's size at either end belong to the daily ones beside the stretch.
static int64_t mark_stretch(gs_dated *first, gs_dated *end, double most_a_day) {
    while (first < end && first->value <= most_a_day)
        first++;
    while (first < end && end[-1].value <= most_a_day)
        end--;
    int64_t gaps = 0;
    for (const gs_dated *at = first; end - at > 1; at++)
        gaps += gs_is_about_a_month((int64_t)(at[1].day - at->day) * GS_DAY);
    if (!gs_are_mostly_monthly(end - first, gaps))
        return 0;
    for (gs_dated *at = first; at < end; at++)
        at->is_bill = true;
    return end - first;
}

int64_t gs_mark_bills(gs_dated *list, int64_t count) {
    const double most_a_day = TIMES_A_DAY * use_a_day(list, count);
    int64_t bills = 0;
    for (int64_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && !is_surely_daily(list, count, end);)
            end++;
        bills += mark_stretch(list + first, list + end, most_a_day);
    }
    return bills;
}

static bool is_ever_daily(const gs_dated *list, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (is_surely_daily(list, count, i) ||
            (i >= MOST_BILLS_A_MONTH && list[i].day - list[i - MOST_BILLS_A_MONTH].day < 28))
            return true;
    return false;
}

void gs_mark_among_bills(gs_dated *list, int64_t count, bool cumulative) {
    const bool daily = is_ever_daily(list, count);
    // A register's size shows nothing, so it is daily if it follows one on the day before.
    for (int64_t i = 0; i < count; i++)
        list[i].is_bill = !daily || (cumulative && (!i || list[i].day - list[i - 1].day > 1));
    if (daily && !cumulative)
        gs_mark_bills(list, count);
}

// A meter that is read around the turn of the month has two bills in some months, and none in
// others.
static void move_to_skipped_months(gs_dated *list, int64_t count) {
    for (int64_t i = 0; i + 1 < count; i++) {
        gs_dated *first = &list[i], *second = first + 1;
        if (!first->is_bill || !second->is_bill || first->month != second->month ||
            second->day - first->day < LEAST_WHOLE_DAYS)
            continue;
        if (i > 0 && first[-1].month < first->month - 1)
            first->month--;
        else if (i + 2 < count && second[1].month > second->month + 1)
            second->month++;
    }
}

static double use_of_month(const gs_dated *first, const gs_dated *end, int64_t length,
                           gs_repairs *repairs) {
    double of_bills = 0, of_days = 0;
    int64_t days = 0;
    for (const gs_dated *at = first; at < end; at++) {
        *(at->is_bill ? &of_bills : &of_days) += (float)at->value;
        days += !at->is_bill;
    }
    return days ? gs_repair_step(repairs, of_days, days, length) : of_bills;
}

// A daily register closes its month only if it comes near the end.
static double register_of_month(const gs_dated *last, int64_t first_day, int64_t length) {
    const double share = (double)(last->day + 1 - first_day) / (double)length;
    return last->is_bill || share >= GS_LEAST_COVER ? last->value : NAN;
}

void gs_sum_months(const gs_columns *calendar, bool cumulative, gs_dated *list, int64_t count,
                   gs_repairs *repairs, double *months) {
    for (int64_t i = 0; i < count; i++)
        list[i].month = (int32_t)gs_step_at(calendar, (int64_t)list[i].day * GS_DAY);
    move_to_skipped_months(list, count);
    const gs_dated *end = list;
    for (int64_t month = 0; month < calendar->steps; month++) {
        const gs_dated *first = end;
        while (end < list + count && end->month == month)
            end++;
        const int64_t first_day = gs_step_time(calendar, month) / GS_DAY;
        const int64_t length = gs_step_time(calendar, month + 1) / GS_DAY - first_day;
        months[month] = first == end ? NAN
                        : cumulative ? register_of_month(end - 1, first_day, length)
                                     : use_of_month(first, end, length, repairs);
    }
}
