// A reading with a stated end has its interval. For any other, the times around it decide. They are
// rounded to the meter's step, and the reading lasts for that step, from its time or up to it. So a
// gap stays a gap. Bills have no step: one whose stamps are known lasts from one date to the next.
#include "src/readings/intervals.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/readings/bills.h"
#include "src/readings/clocks.h"

#include <stdlib.h>

static uint64_t channel_and_start(const void *interval) {
    const gs_interval *item = interval;
    return ((uint64_t)item->channel << 40) + (uint64_t)(item->start + GS_LONGEST_READING);
}

void gs_sort_intervals(gs_interval *items, int64_t count) {
    int64_t sorted = 1;
    while (sorted < count &&
           channel_and_start(&items[sorted - 1]) <= channel_and_start(&items[sorted]))
        sorted++;
    if (sorted < count)
        gs_sort_by(items, count, sizeof *items, (gs_order){.key = channel_and_start});
}

void gs_sort_few_intervals(gs_interval *items, int64_t count, gs_interval_order *order,
                           gs_assembler *assembler) {
    if (count > 2) {
        qsort_r(items, (size_t)count, sizeof *items, order, assembler);
    } else if (count == 2 && order(&items[0], &items[1], assembler) > 0) {
        const gs_interval first = items[0];
        items[0] = items[1];
        items[1] = first;
    }
}

static int by_content(const void *left, const void *right, void *assembler) {
    const gs_interval *a = left, *b = right;
    if (a->value != b->value && !(isnan(a->value) && isnan(b->value)))
        return isnan(a->value) || a->value > b->value ? 1 : -1;
    return a->form == b->form
               ? 0
               : gs_compare_forms(gs_form_of(assembler, a), gs_form_of(assembler, b));
}

// Readings at one time are put in order of value, so that the order of the rows cannot change a
// result.
static void sort_equal_times(gs_assembler *assembler, gs_interval_list *list) {
    for (int64_t first = 0, end; first < list->count; first = end) {
        for (end = first + 1;
             end < list->count && list->items[end].start == list->items[first].start;)
            end++;
        if (end - first > 1)
            gs_sort_few_intervals(list->items + first, end - first, by_content, assembler);
    }
}

static uint64_t instant_of(const void *interval) {
    const gs_interval *item = interval;
    return (uint64_t)(item->start - 60 * item->offset + GS_DAY);
}

// The interval that ends as the clocks change ran on the old clock, so 02:00+01:00 after
// 02:45+02:00 becomes 03:00+02:00.
static void put_ends_on_their_own_clock(gs_interval_list *list) {
    gs_sort_by(list->items, list->count, sizeof *list->items, (gs_order){.key = instant_of});
    gs_interval before = list->items[0], latest = before;
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        before = instant_of(item) > instant_of(&latest) ? latest : before;
        latest = *item;
        if (instant_of(item) - instant_of(&before) <= GS_HOUR) {
            item->start += 60 * (before.offset - item->offset);
            item->offset = before.offset;
        }
    }
    gs_sort_intervals(list->items, list->count);
}

// What the readings of a list have in common.
typedef struct {
    bool any_stamps, any_length, ends_change_clocks;
} survey;

static survey survey_list(const gs_assembler *assembler, const gs_interval_list *list) {
    survey found = {0};
    for (const gs_interval *item = list->items; item < list->items + list->count; item++) {
        const gs_form *form = gs_form_of(assembler, item);
        found.any_stamps |= form->stamps != GS_UNSAID_STAMPS;
        found.any_length |= form->seconds != 0;
        found.ends_change_clocks |=
            form->stamps == GS_END_STAMPS && item->offset != list->items->offset;
    }
    return found;
}

static void drop_blanks(gs_interval_list *list) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (!isnan(list->items[i].value))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

// The distinct times of the readings without a stated length, in `assembler->times`.
static int64_t list_times(const gs_assembler *assembler, const gs_interval_list *list) {
    int64_t *const times = assembler->times, count = 0;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++)
        if (!item->seconds && (!count || times[count - 1] != item->start))
            times[count++] = item->start;
    return count;
}

static void round_times(const gs_assembler *assembler, gs_interval_list *list) {
    const gs_columns *calendar = &assembler->timeline.calendar;
    const bool cumulative = assembler->rules.cumulative;
    const int64_t step = calendar->kind == GS_STEP_MONTHS ? GS_DAY : calendar->step_seconds;
    // Times in phase are at least a step apart, and need no rounding.
    if (assembler->timeline.in_phase && (step < GS_DAY || !cumulative)) {
        list->unit = step;
        return;
    }
    list->unit = gs_finest_step(assembler->times, list_times(assembler, list), step);
    for (gs_interval *item = list->items; item < list->items + list->count; item++)
        if (!item->seconds)
            item->start = gs_round_time(item->start, gs_form_of(assembler, item), cumulative,
                                        calendar->start, list->unit);
    gs_sort_intervals(list->items, list->count);
}

// The length of the reading at the i-th of `count` times. `ahead` is the gap that it reaches into.
static int64_t length_by_step(const gs_assembler *assembler, int64_t count, int64_t i, bool ends) {
    const int64_t *times = assembler->times, *steps = assembler->own_steps;
    const int64_t ahead = ends ? i - 1 : i, behind = ends ? i : i - 1;
    if (ahead < 0 || ahead >= count - 1)
        return steps[gs_clamp(behind, 0, count - 1)];
    const bool keeps_longer = behind >= 0 && behind < count - 1 && steps[behind] > steps[ahead] &&
                              steps[behind] <= times[ahead + 1] - times[ahead];
    return steps[keeps_longer ? behind : ahead];
}

// The same for a bill. It is 0 for the first or the last bill, which lacks its other date, unless
// that date is the first of a month among monthly bills.
static int64_t length_of_bill(const int64_t *times, int64_t count, int64_t i, bool ends) {
    if (ends)
        return i ? times[i] - times[i - 1] : 0;
    if (i + 1 < count)
        return times[i + 1] - times[i];
    const gs_date day = gs_time_date(times[i]);
    const bool names_month = day.day == 1 && (!i || gs_is_about_a_month(times[i] - times[i - 1]));
    return names_month ? gs_date_time((gs_date){day.year, day.month + 1, 1}) - times[i] : 0;
}

static bool is_billed(const gs_assembler *assembler, const gs_interval_list *list) {
    const int64_t count = list_times(assembler, list), *times = assembler->times;
    int64_t long_gaps = 0;
    for (int64_t i = 1; i < count; i++)
        long_gaps += times[i] - times[i - 1] >= gs_max(GS_WEEK, list->unit + 1);
    return count == 1 ? assembler->timeline.mostly_bills : 2 * long_gaps > count - 1;
}

// Says of each distinct time whether its reading is a bill. A blank bill still marks where the next
// one starts, so blanks stay in the list if all are bills.
static const gs_dated *find_bills(gs_pool *pool, const gs_assembler *assembler,
                                  gs_interval_list *list) {
    const bool billed = is_billed(assembler, list);
    if (!billed)
        drop_blanks(list);
    gs_dated *days = GS_NEW(pool, gs_dated, list->count), *end = days;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++)
        if (!item->seconds && (end == days || end[-1].day != item->start / GS_DAY))
            *end++ = (gs_dated){
                .value = item->value, .day = (int32_t)(item->start / GS_DAY), .is_bill = billed};
    if (!billed)
        gs_mark_bills(days, end - days);
    return days;
}

// `bills` may be null.
static void give_lengths(gs_assembler *assembler, gs_interval_list *list, const gs_dated *bills) {
    const int64_t count = list_times(assembler, list), *times = assembler->times;
    const bool any_longer = gs_own_steps(times, count, list->unit, assembler->own_steps);
    int64_t i = 0;
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        if (item->seconds)
            continue;
        i += times[i] != item->start;
        const bool ends =
            !assembler->rules.cumulative && gs_form_of(assembler, item)->stamps == GS_END_STAMPS;
        item->seconds = (int32_t)(bills && bills[i].is_bill ? length_of_bill(times, count, i, ends)
                                  : any_longer ? length_by_step(assembler, count, i, ends)
                                               : list->unit);
        item->seconds = item->seconds ? item->seconds : GS_OPEN_BILL_SECONDS;
        item->start -= ends ? item->seconds : 0;
    }
}

// Without offsets or a zone, 01:00 to 03:00 among hours is one hour on the night that clocks skip.
static void review_stated_lengths(gs_assembler *assembler, gs_interval_list *list) {
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        if (item->seconds == list->unit + GS_HOUR && list->unit <= GS_HOUR &&
            !assembler->rules.zone && gs_clocks_may_go_forward(item->start + item->seconds))
            item->seconds -= GS_HOUR;
        if (item == list->items || item[-1].seconds < GS_WEEK - GS_DAY)
            continue;
        const int64_t gap = item->start - item[-1].start - item[-1].seconds;
        assembler->doubts.bills_that_meet += gap == 0;
        assembler->doubts.bills_a_day_apart += gap == GS_DAY;
    }
}

void gs_place_in_time(gs_assembler *assembler, gs_interval_list *list) {
    GS_SCRATCH(scratch);
    sort_equal_times(assembler, list);
    const survey found = survey_list(assembler, list);
    const bool cumulative = assembler->rules.cumulative;
    const bool may_be_bills =
        found.any_stamps && !cumulative && !gs_is_within_days(&assembler->timeline.calendar);
    if (found.ends_change_clocks && !cumulative && !assembler->rules.zone)
        put_ends_on_their_own_clock(list);
    if (!may_be_bills)
        drop_blanks(list);
    round_times(assembler, list);
    if (found.any_length)
        review_stated_lengths(assembler, list);
    const bool with_bills = may_be_bills && list->unit >= GS_DAY;
    give_lengths(assembler, list, with_bills ? find_bills(scratch, assembler, list) : NULL);
    if (may_be_bills)
        drop_blanks(list);
    if (found.any_stamps)
        gs_sort_intervals(list->items, list->count);
}
