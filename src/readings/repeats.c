// Settles readings that claim the same time.
//
// Those of one interval become one. In the hour that clocks repeat, the wall clock shows one
// interval twice, and both count: their offsets tell them apart or, failing that, the time zone or
// the usual nights of clock changes. Intervals that overlap without being equal conflict, unless
// --repeats adds them or lets the later row stand.
#include "src/readings/intervals.h"

#include "src/base/numeric.h"
#include "src/readings/clocks.h"

typedef struct {
    gs_assembler *assembler;
    gs_conflict *conflict;
    int64_t usual_rows; // of the last interval outside the repeated hour
} settling;

static bool is_later_row(const gs_assembler *assembler, const gs_interval *a,
                         const gs_interval *b) {
    const int32_t of_a = gs_form_of(assembler, a)->reader, of_b = gs_form_of(assembler, b)->reader;
    return of_a != of_b ? of_a > of_b : a->position > b->position;
}

// By falling offset, and then by row for --repeats last, or else by value.
static bool comes_after(const gs_assembler *assembler, const gs_interval *a, const gs_interval *b) {
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds;
    if (a->seconds < GS_DAY && a->offset != b->offset)
        return a->offset < b->offset;
    return assembler->rules.repeats == GS_LAST_REPEAT ? is_later_row(assembler, a, b)
                                                      : a->value > b->value;
}

static int by_rule(const void *left, const void *right, void *assembler) {
    return comes_after(assembler, left, right) - comes_after(assembler, right, left);
}

static bool is_shown_twice(const gs_assembler *assembler, int64_t time) {
    if (!assembler->rules.zone)
        return gs_clocks_may_go_back(time);
    const gs_showings showings = gs_zone_showings(assembler->rules.zone, time);
    return showings.first > showings.second;
}

// Whether readings of this interval and offset may be from two different hours.
static bool may_be_two_hours(const gs_assembler *assembler, const gs_interval *item) {
    const gs_form *form = gs_form_of(assembler, item);
    const bool has_offset = assembler->rules.zone ? form->flags & GS_OFFSET_WRITTEN : item->offset;
    const bool by_end = form->stamps == GS_END_STAMPS && !assembler->rules.cumulative;
    return item->seconds < GS_DAY && !has_offset &&
           (is_shown_twice(assembler, item->start) ||
            (by_end && is_shown_twice(assembler, item->start + item->seconds)));
}

// Use adds up. Of two registers the earlier stands, so the next difference holds both hours.
static double both_hours(const gs_assembler *assembler, double first, double second) {
    assembler->repairs->count[GS_REPEATED_HOURS]++;
    return assembler->rules.cumulative ? fmin(first, second) : first + second;
}

static bool differ(const gs_assembler *assembler, const gs_interval *a, const gs_interval *b) {
    return assembler->rules.cumulative ? a->value != b->value : (float)a->value != (float)b->value;
}

// `rows` are in order of value, so any void ones come last, and give way to the others.
static bool keep_distinct(settling *self, gs_interval *rows, int64_t count, bool two_hours,
                          bool surely_two) {
    const gs_assembler *assembler = self->assembler;
    while (count > 1 && rows[count - 1].value == GS_VOID)
        count--;
    const gs_interval *second = NULL;
    for (const gs_interval *row = rows + 1; row < rows + count; row++) {
        if (!differ(assembler, row - 1, row))
            continue;
        if (second || !two_hours) {
            *self->conflict = (gs_conflict){.first = row[-1].position, .second = row->position};
            return false;
        }
        second = row;
    }
    second = !second && surely_two && count > 1 ? rows + 1 : second;
    assembler->repairs->count[GS_EXACT_REPEATS] += count - 1 - (second != NULL);
    rows->value = second ? both_hours(assembler, rows->value, second->value) : rows->value;
    return true;
}

// Merges the rows of one interval and one offset into the first.
static bool merge_rows(settling *self, gs_interval *rows, int64_t count) {
    const gs_assembler *assembler = self->assembler;
    const bool two_hours = count > 1 && may_be_two_hours(assembler, rows);
    const bool extra_rows = two_hours && count > self->usual_rows;
    self->usual_rows = two_hours ? self->usual_rows : count;
    if (assembler->rules.repeats == GS_SUM_REPEATS) {
        for (int64_t i = 1; i < count; i++)
            rows->value += rows[i].value;
        // In the repeated hour, the registers of two hours cannot be told from those of two
        // tariffs.
        rows->value = extra_rows && assembler->rules.cumulative ? GS_VOID : rows->value;
        assembler->repairs->count[GS_SUMMED_ROWS] += count - 1;
        return true;
    }
    if (assembler->rules.repeats != GS_LAST_REPEAT)
        return keep_distinct(self, rows, count, two_hours, extra_rows && assembler->rules.zone);
    gs_interval last = rows[count - 1];
    if (extra_rows)
        last.value = both_hours(assembler, rows[count - 2].value, last.value);
    assembler->repairs->count[GS_REPLACED_ROWS] += count - 1 - extra_rows;
    *rows = last;
    return true;
}

// Merges the rows of one interval into the first.
static bool merge_offsets(settling *self, gs_interval *rows, int64_t count) {
    const gs_assembler *assembler = self->assembler;
    for (int64_t first = 0, end, hours = 0; first < count; first = end) {
        for (end = first + 1;
             end < count && (rows->seconds >= GS_DAY || rows[end].offset == rows[first].offset);)
            end++;
        if (!merge_rows(self, rows + first, end - first))
            return false;
        if (++hours > 2) {
            *self->conflict =
                (gs_conflict){.first = rows->position, .second = rows[first].position};
            return false;
        }
        if (first)
            rows->value = both_hours(assembler, rows->value, rows[first].value);
    }
    return true;
}

// Clocks that are a little off make small overlaps, and so may a change of the clocks.
static bool overlap(const gs_interval *before, const gs_interval *after) {
    enum { TOLERATED_PART = 20 };
    const int64_t shared = before->start + before->seconds - after->start -
                           60 * gs_max(0, before->offset - after->offset);
    return shared * TOLERATED_PART > gs_min(before->seconds, after->seconds);
}

// Appends a reading to those kept. False on a conflict.
static bool keep(settling *self, gs_interval_list *kept, gs_interval item) {
    const gs_assembler *assembler = self->assembler;
    const bool checks = !assembler->rules.cumulative && assembler->rules.repeats != GS_SUM_REPEATS;
    while (checks && kept->count && overlap(&kept->items[kept->count - 1], &item)) {
        const gs_interval *before = &kept->items[kept->count - 1];
        const bool by_row = assembler->rules.repeats == GS_LAST_REPEAT;
        if (!by_row && item.value != GS_VOID && before->value != GS_VOID) {
            *self->conflict = (gs_conflict){before->position, item.position, .overlap = true};
            return false;
        }
        assembler->repairs->count[GS_REPLACED_ROWS] += by_row;
        if (by_row ? is_later_row(assembler, before, &item) : item.value == GS_VOID)
            return true;
        kept->count--;
    }
    kept->items[kept->count++] = item;
    return true;
}

bool gs_settle_repeats(gs_assembler *assembler, gs_interval_list *list, gs_conflict *conflict) {
    settling self = {.assembler = assembler, .conflict = conflict, .usual_rows = 1};
    gs_interval *const end = list->items + list->count;
    list->count = 0;
    for (gs_interval *first = list->items, *sorted = first, *next; first < end; first = next) {
        if (first == sorted) {
            while (++sorted < end && sorted->start == first->start) {
            }
            if (sorted - first > 1)
                gs_sort_few_intervals(first, sorted - first, by_rule, assembler);
        }
        for (next = first + 1; next < sorted && next->seconds == first->seconds;)
            next++;
        if (next - first == 1)
            self.usual_rows = 1;
        else if (!merge_offsets(&self, first, next - first))
            return false;
        if (!keep(&self, list, *first))
            return false;
    }
    return true;
}
