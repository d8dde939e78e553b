// Notes what seams.h needs to join a meter's readings to those of other periods.
#include "src/base/numeric.h"
#include "src/readings/intervals.h"

#include <math.h>

static bool is_open_bill(const gs_assembler *assembler, const gs_interval_list *list,
                         const gs_interval *item) {
    return item->seconds == GS_OPEN_BILL_SECONDS && list->unit >= GS_DAY &&
           !gs_form_of(assembler, item)->seconds;
}

// A power gives no energy without a length.
static double energy_of(const gs_assembler *assembler, const gs_interval *item) {
    const gs_unit unit = gs_form_of(assembler, item)->unit;
    return gs_units[unit].energy == unit && item->value != GS_VOID ? item->value : NAN;
}

static gs_end_register end_of_use(const gs_assembler *assembler, const gs_interval_list *list,
                                  const gs_interval *item, bool is_last) {
    const gs_form *form = gs_form_of(assembler, item);
    const int64_t end = item->start + item->seconds;
    const int64_t stamp = form->stamps == GS_END_STAMPS ? end : item->start;
    gs_end_register found = {.value = NAN,
                             .time = (double)(is_last ? end : gs_max(0, item->start)),
                             .step = GS_DAY,
                             .kind = item->seconds > list->unit ? GS_END_OF_BILLS : GS_END_OF_USE};
    if (is_open_bill(assembler, list, item)) {
        found.kind = GS_END_OF_BILLS;
        found.time = (double)stamp;
        found.value = is_last == (stamp != end) ? energy_of(assembler, item) : NAN;
    } else if (list->count == 1 && found.kind == GS_END_OF_USE && form->stamps && !form->seconds) {
        found.billed_time = (double)stamp;
        found.value = energy_of(assembler, item);
    }
    return found;
}

void gs_find_ends_of_use(gs_assembler *assembler, gs_interval_list *list) {
    if (!list->count || list->unit < GS_DAY)
        return;
    assembler->ends =
        (gs_register_ends){end_of_use(assembler, list, list->items, false),
                           end_of_use(assembler, list, &list->items[list->count - 1], true)};
    int64_t kept = 0;
    for (const gs_interval *item = list->items; item < list->items + list->count; item++)
        if (!is_open_bill(assembler, list, item))
            list->items[kept++] = *item;
    // A join counts those that stay open.
    if (!assembler->timeline.is_joined)
        assembler->repairs->count[GS_OPEN_BILLS] += list->count - kept;
    list->count = kept;
}

static void add_overlaps(const gs_interval_list *list, int64_t from, int64_t until,
                         gs_end_register *end) {
    for (const gs_interval *item = list->items; from < until && item < list->items + list->count;
         item++) {
        const int64_t shared =
            gs_min(until, item->start + item->seconds) - gs_max(from, item->start);
        if (shared <= 0 || item->value == GS_VOID)
            continue;
        end->open_kwh +=
            shared == item->seconds ? item->value : item->value * (double)shared / item->seconds;
        end->open_seconds += (double)shared;
    }
}

void gs_note_open_steps(gs_assembler *assembler, const gs_interval_list *list) {
    const gs_columns *calendar = &assembler->timeline.calendar;
    gs_register_ends *ends = &assembler->ends;
    if (!assembler->timeline.has_ends || ends->first.step == 0)
        return;
    const int64_t from = (int64_t)ends->first.time, until = (int64_t)ends->last.time;
    add_overlaps(list, from, gs_step_time(calendar, gs_step_from(calendar, from)), &ends->first);
    add_overlaps(list, gs_step_time(calendar, gs_step_at(calendar, until)), until, &ends->last);
}
