// Two registers a step apart give the use in between. Across a gap they give nothing, since the
// use within it cannot be placed. Registers that are read like bills have no such step, and all
// neighbours among them count.
#include "src/readings/intervals.h"

#include "src/base/numeric.h"
#include "src/readings/bills.h"
#include "src/readings/registers.h"

// Of a long gap, the search for error codes needs no more than these blank steps.
enum { MOST_BLANKS = 100 };

static void drop_void_registers(gs_interval_list *list) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (list->items[i].value != GS_VOID)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static int64_t count_gaps(const gs_interval_list *list, int64_t least, int64_t most) {
    int64_t count = 0;
    for (const gs_interval *item = list->items + 1; item < list->items + list->count; item++)
        count += item->start - item[-1].start >= least && item->start - item[-1].start <= most;
    return count;
}

// A register that is dated like an end without a time of day was read as that day began.
static int64_t time_as_bill(const gs_assembler *assembler, const gs_interval *item) {
    const gs_form *form = gs_form_of(assembler, item);
    return item->start - (form->stamps && !(form->flags & GS_CLOCK_WRITTEN) ? GS_DAY : 0);
}

static void join_all(const gs_assembler *assembler, gs_interval_list *list) {
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        item->start = time_as_bill(assembler, item);
        if (item > list->items)
            item[-1].seconds = (int32_t)(item->start - item[-1].start);
    }
}

// Leaves the register that closes each month, at the end of that month.
static void close_months(const gs_assembler *assembler, gs_interval_list *list) {
    GS_SCRATCH(scratch);
    gs_columns months = assembler->timeline.calendar;
    months.start = gs_step_time(&months, -1);
    months.steps++;
    const gs_interval *read = gs_copy(scratch, list->items, list->count, sizeof *list->items);
    gs_dated *days = GS_NEW(scratch, gs_dated, list->count);
    const int64_t count = list->count, *bounds = assembler->bounds;
    for (int64_t i = 0; i < count; i++)
        days[i] = (gs_dated){.value = read[i].value, .day = (int32_t)(read[i].start / GS_DAY - 1)};
    double *closing = GS_NEW(scratch, double, months.steps);
    gs_mark_among_bills(days, count, true);
    gs_sum_months(&months, true, days, count, assembler->repairs, closing);
    list->count = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t month = days[i].month;
        if ((i + 1 < count && days[i + 1].month == month) || isnan(closing[month]))
            continue;
        gs_interval *item = &list->items[list->count++];
        *item = read[i];
        item->start = bounds[month];
        item->seconds = (int32_t)(gs_step_time(&months, month + 2) - item->start);
    }
}

// No time passes in the hour that clocks skip.
static bool are_a_step_apart(const gs_interval *before, const gs_interval *after) {
    const int64_t gap = after->start - before->start;
    return gap == before->seconds || gap - 60 * (after->offset - before->offset) == before->seconds;
}

// Registers before --from are of no use to a join. Those read like bills stay, since their
// use reaches into the period.
static void find_ends(gs_assembler *assembler, const gs_interval_list *list, gs_end_kind kind,
                      int64_t billed_time) {
    const gs_period *asked = &assembler->timeline.asked;
    const gs_interval *both[] = {list->items, list->items + list->count - 1};
    while (kind != GS_BILLED_REGISTER && both[0] < both[1] && both[0]->start < asked->from)
        both[0]++;
    for (int side = 0; side < 2; side++)
        *(side ? &assembler->ends.last : &assembler->ends.first) =
            (gs_end_register){.value = both[side]->value,
                              .kwh = gs_form_scale(gs_form_of(assembler, both[side])),
                              .time = (double)gs_max(0, both[side]->start),
                              .step = both[side]->seconds,
                              .kind = kind,
                              .billed_time = (double)gs_max(0, billed_time)};
}

// `use` is that of the step beside the register, and `has_neighbour` whether that has both its own.
static void note_rises(gs_end_register *end, gs_rise_limits most, bool has_neighbour, double use) {
    end->usual_rise = isfinite(most.usual) ? most.usual : 0;
    end->utmost_rise = isfinite(most.utmost) ? most.utmost : 0;
    end->doubtful = has_neighbour && isnan(use);
}

// Takes registers with one scale, and leaves in each the use until the next, or NaN.
static void difference(gs_assembler *assembler, gs_interval *items, int64_t count) {
    GS_SCRATCH(scratch);
    int64_t *const places = assembler->times, length = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i && !are_a_step_apart(&items[i - 1], &items[i]))
            length += gs_clamp((items[i].start - items[i - 1].start) / items[i - 1].seconds - 1, 1,
                               MOST_BLANKS);
        places[i] = length++;
    }
    double *registers = gs_alloc_unset(scratch, length, sizeof *registers);
    for (int64_t t = 0; t < length; t++)
        registers[t] = NAN;
    for (int64_t i = 0; i < count; i++)
        registers[places[i]] = items[i].value;
    assembler->doubts.meters_of_registers++;
    assembler->doubts.like_use += gs_registers_look_like_use(registers, length);
    const double scale = gs_form_scale(gs_form_of(assembler, items));
    const gs_rise_limits most =
        gs_difference_registers(registers, length, scale, assembler->repairs);
    gs_register_ends *ends = &assembler->ends;
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = places[i];
        if ((double)items[i].start == ends->first.time)
            note_rises(&ends->first, most, i + 1 < count && places[i + 1] == place + 1,
                       registers[place]);
        if ((double)items[i].start == ends->last.time)
            note_rises(&ends->last, most, i && places[i - 1] == place - 1,
                       registers[gs_max(0, place - 1)]);
    }
    registers[length - 1] = NAN;
    for (int64_t i = 0; i < count; i++)
        items[i].value = (float)registers[places[i]] * scale;
}

// A new unit or multiplier means a new meter.
static void difference_each_meter(gs_assembler *assembler, gs_interval_list *list) {
    gs_interval *const end = list->items + list->count;
    for (gs_interval *first = list->items, *next; first < end; first = next) {
        const double scale = gs_form_scale(gs_form_of(assembler, first));
        for (next = first + 1; next < end && gs_form_scale(gs_form_of(assembler, next)) == scale;)
            next++;
        assembler->repairs->count[GS_REGISTER_JUMPS] += next < end;
        difference(assembler, first, next - first);
    }
}

static gs_end_kind kind_of_registers(const gs_assembler *assembler, const gs_interval_list *list) {
    enum { LONG_BILL = 45 * GS_DAY };
    if (list->unit < GS_DAY)
        return GS_STEPPED_REGISTER;
    const bool has_stamps = gs_form_of(assembler, list->items)->stamps;
    const bool in_months = assembler->timeline.calendar.kind == GS_STEP_MONTHS;
    const int64_t months = count_gaps(list, GS_SHORTEST_MONTH, GS_LONGEST_MONTH);
    const int64_t least_bill = has_stamps ? gs_max(GS_WEEK, list->unit + 1) : LONG_BILL;
    const bool far_apart = list->count == 1
                               ? has_stamps && assembler->timeline.mostly_bills
                               : 2 * count_gaps(list, least_bill, INT64_MAX) > list->count - 1;
    if (far_apart && (has_stamps || (in_months && !months)))
        return GS_BILLED_REGISTER;
    return !in_months && list->unit == GS_DAY && gs_are_mostly_monthly(list->count, months)
               ? GS_MONTHLY_REGISTER
               : GS_STEPPED_REGISTER;
}

void gs_use_between_registers(gs_assembler *assembler, gs_interval_list *list) {
    drop_void_registers(list);
    if (!list->count)
        return;
    const gs_end_kind kind = kind_of_registers(assembler, list);
    const bool is_lone = list->count == 1 && kind == GS_STEPPED_REGISTER && list->unit >= GS_DAY;
    const int64_t billed_time = is_lone ? time_as_bill(assembler, list->items) : 0;
    if (kind != GS_STEPPED_REGISTER)
        join_all(assembler, list);
    else if (list->unit >= GS_DAY && assembler->timeline.calendar.kind == GS_STEP_MONTHS)
        close_months(assembler, list);
    // Registers after --to must not decide whether an earlier one is sound. A bill reaches back.
    const gs_period *asked = &assembler->timeline.asked;
    while (kind != GS_BILLED_REGISTER && list->count &&
           list->items[list->count - 1].start > asked->until)
        list->count--;
    if (!list->count)
        return;
    find_ends(assembler, list, kind, billed_time);
    difference_each_meter(assembler, list);
    for (gs_interval *item = list->items; item < list->items + list->count; item++) {
        item->value = isnan(item->value) ? GS_VOID : item->value;
        if (kind == GS_MONTHLY_REGISTER) {
            item->start += item->seconds - GS_DAY;
            item->seconds = GS_DAY;
        }
    }
    list->count--;
}
