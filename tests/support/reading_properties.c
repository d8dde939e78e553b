#include "tests/support/reading_properties.h"

#include "src/base/numeric.h"
#include "src/readings/assembler.h"
#include "src/text/date.h"

#include <stdlib.h>

const char *broken_zone_property(const uint8_t *bytes, int64_t size) {
    GS_SCRATCH(scratch);
    gs_zone zone;
    if (!gs_zone_parse(scratch, memcpy(GS_NEW(scratch, uint8_t, size + 1), bytes, (size_t)size),
                       size, &zone))
        return NULL;
    for (const gs_clock_change *at = zone.changes; at < zone.changes + zone.count; at++)
        if (gs_zone_offset(&zone, at->instant) != at->offset || abs(at->offset) > 24 * 60)
            return "an offset holds from its change on, and is at most a day";
    return NULL;
}

typedef struct {
    gs_reading_rules rules;
    gs_forms forms;
    gs_reading *readings;
    int64_t count;
} meter;

// The times start on the eve of a change of the clocks.
static meter make_meter(gs_pool *pool, const uint8_t *bytes, int64_t size) {
    static const int64_t units[] = {60, 600, 900, 3600, 3607, GS_DAY / 2, GS_DAY, 7 * GS_DAY};
    static const double odd_values[] = {NAN, GS_VOID, 999999, -999, 1e30, 0};
    const int64_t unit = units[bytes[1] % GS_COUNT(units)], count = size / 3 - 1;
    meter made = {.rules = {.cumulative = bytes[0] & 1, .repeats = (gs_repeats)(bytes[0] / 2 % 3)},
                  .forms = gs_forms_create(pool),
                  .readings = GS_NEW(pool, gs_reading, count),
                  .count = count};
    int64_t time = gs_date_time((gs_date){2023, 10, 28});
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *own = bytes + 3 * (i + 1), varied = own[2] & bytes[2];
        time += own[0] % 64 * unit;
        const bool has_length = !made.rules.cumulative && (bytes[1] & 64 || varied & 1);
        const gs_form form = {.multiplier = varied & 2 ? 40 : 1,
                              .seconds = has_length ? (uint32_t)(unit * (1 + own[0] / 64)) : 0,
                              .offset = varied & 4 ? 60 : 0,
                              .unit = bytes[1] & 128 && !made.rules.cumulative ? GS_W : GS_KWH,
                              .stamps = has_length ? GS_START_STAMPS
                                                   : (uint8_t)((bytes[0] / 8 + (varied & 8)) % 3),
                              .channel = varied & 16,
                              .flags = varied & 32 ? GS_CLOCK_WRITTEN : 0};
        const double value = own[1] < GS_COUNT(odd_values) ? odd_values[own[1]] : own[1];
        made.readings[i] = (gs_reading){value, (uint32_t)time, gs_forms_add(&made.forms, &form)};
    }
    return made;
}

static bool same_rows(const float *a, const float *b, int64_t steps) {
    for (int64_t t = 0; t < steps; t++)
        if (isinf(a[t]) || (a[t] != b[t] && !(isnan(a[t]) && isnan(b[t]))))
            return false;
    return true;
}

const char *broken_assembly_property(const uint8_t *bytes, int64_t size) {
    enum { MOST_READINGS = 100, MOST_STEPS = 20000 };
    GS_SCRATCH(scratch);
    if (size < 6)
        return NULL;
    meter made = make_meter(scratch, bytes, gs_min(size, 3 * MOST_READINGS));
    gs_times_seen seen = {.marks = GS_NEW(scratch, int64_t, made.count),
                          .mark_count = made.count,
                          .forms = &made.forms,
                          .cumulative = made.rules.cumulative,
                          .drops_lone_dates = true,
                          .asked = {.from = INT64_MIN, .until = INT64_MAX}};
    gs_reading *reversed = GS_NEW(scratch, gs_reading, made.count);
    for (int64_t i = 0; i < made.count; i++) {
        seen.marks[i] =
            gs_time_mark(made.readings[i].time, &made.forms.items[made.readings[i].form]);
        reversed[made.count - 1 - i] = made.readings[i];
    }
    gs_timeline timeline;
    if (gs_timeline_find(&seen, &timeline, &(int64_t){0}, &(gs_error){{0}}) != GS_OK ||
        timeline.calendar.steps > MOST_STEPS)
        return NULL;
    gs_repairs repairs = {0};
    gs_assembler assembler =
        gs_assembler_create(scratch, &timeline, made.rules, &made.forms, &repairs);
    const int64_t steps = timeline.calendar.steps;
    float *row = GS_NEW(scratch, float, steps), *again = GS_NEW(scratch, float, steps);
    gs_conflict conflict;
    const bool assembled = gs_assemble(&assembler, made.readings, made.count, row, &conflict);
    if (!assembled &&
        (conflict.first == conflict.second || made.rules.repeats != GS_REFUSE_REPEATS))
        return "only two readings conflict, and only if repeats are refused";
    if (made.rules.repeats == GS_LAST_REPEAT)
        return NULL;
    if (gs_assemble(&assembler, reversed, made.count, again, &conflict) != assembled ||
        (assembled && !same_rows(row, again, steps)))
        return "the order of a meter's readings has no effect";
    return NULL;
}
