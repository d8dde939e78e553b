#include "mpi/input/joined_source.h"

#include "mpi/data/row_sorter.h"
#include "mpi/input/resample.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/simd.h"
#include "src/readings/seams.h"
#include "src/text/date.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gs_pool *pool;
    gs_source *parts;
    int64_t *first_steps; // of each part, on the joint calendar
    gs_columns calendar;
    gs_repeats repeats;
    gs_repairs *repairs;
    gs_row_sorter *sorter;
    gs_register_ends *ends; // of the current meter's rows
    int64_t ends_capacity;
    gs_block buffer;
    bool with_values;        // in this pass
    int64_t meters, grouped; // as the roll shows
} joining;

static bool has_longer_steps(const gs_columns *a, const gs_columns *b) {
    return b->kind != GS_STEP_MONTHS &&
           (a->kind == GS_STEP_MONTHS || a->step_seconds > b->step_seconds);
}

gs_status gs_joint_calendar(const gs_source *parts, int count, gs_columns *calendar,
                            gs_error *error) {
    int64_t from = INT64_MAX, until = INT64_MIN;
    *calendar = parts->calendar;
    for (const gs_source *part = parts; part < parts + count; part++) {
        if (part->calendar.kind == GS_NAMED_COLUMNS)
            return GS_FAIL(error,
                           "%s: a table of features has no dates, so it cannot be joined with "
                           "other kinds of file; ingest each table, and name only those",
                           part->name);
        *calendar = has_longer_steps(&part->calendar, calendar) ? part->calendar : *calendar;
        from = gs_min(from, part->calendar.start);
        until = gs_max(until, gs_step_time(&part->calendar, part->calendar.steps));
    }
    calendar->start = gs_step_time(calendar, gs_step_at(calendar, from));
    calendar->steps = gs_step_at(calendar, until - 1) + 1;
    GS_SCRATCH(scratch);
    return calendar->steps <= GS_MOST_STEPS
               ? GS_OK
               : GS_FAIL(error,
                         "%s and the rest span %s, and the limit is %d steps; split the period",
                         parts->name, gs_columns_describe(scratch, calendar), GS_MOST_STEPS);
}

static const char *place_of(gs_pool *pool, const joining *self, const gs_stored_row *row) {
    const gs_source *part = &self->parts[row->source];
    return part->locate ? part->locate(pool, part->origin_self, row->meter.origin) : part->name;
}

static float value_at(const joining *self, const gs_stored_row *row, int64_t step) {
    const int64_t own = step - self->first_steps[row->source];
    return own >= 0 && own < self->parts[row->source].width ? row->values[own] : NAN;
}

static gs_status refuse_overlap(const joining *self, const gs_stored_row *const *rows,
                                const gs_stored_row *later, int64_t step, gs_error *error) {
    GS_SCRATCH(scratch);
    while (isnan(value_at(self, *rows, step)))
        rows++;
    const int64_t time = gs_step_time(&self->calendar, step);
    return GS_FAIL(error,
                   "%s: meter '%s' has conflicting readings at %s: %.7g here, and %.7g at %s; give "
                   "--repeats sum to add them, or --repeats last to let the later file stand",
                   self->parts[later->source].name, later->meter.id,
                   gs_format_time(time, time % GS_DAY).text, value_at(self, later, step),
                   value_at(self, *rows, step), place_of(scratch, self, *rows));
}

// Returns the position of the first conflict, or -1. A missing reading gives way.
static int64_t overlay(const joining *self, const float *later, int64_t steps, float *row) {
    static const gs_repair counted_as[] = {[GS_REFUSE_REPEATS] = GS_EXACT_REPEATS,
                                           [GS_SUM_REPEATS] = GS_SUMMED_ROWS,
                                           [GS_LAST_REPEAT] = GS_REPLACED_ROWS};
    for (int64_t t = 0; t < steps; t++) {
        if (isnan(later[t]))
            continue;
        const bool repeats = !isnan(row[t]);
        if (repeats && self->repeats == GS_REFUSE_REPEATS && row[t] != later[t])
            return t;
        self->repairs->count[counted_as[self->repeats]] += repeats;
        row[t] = repeats && self->repeats == GS_SUM_REPEATS ? row[t] + later[t] : later[t];
        row[t] = isinf(row[t]) ? NAN : row[t];
    }
    return -1;
}

// A meter is a thief if it ever was one, and stands where it stood last.
static void join_meter(gs_meter *meter, const gs_meter *later, int64_t first_step) {
    meter->label = (int8_t)gs_max(meter->label, later->label);
    meter->bill_days = (int16_t)gs_max(meter->bill_days, later->bill_days);
    meter->area = later->area ? later->area : meter->area;
    meter->group = later->group != later->key ? later->group : meter->group;
    if (later->attack) {
        meter->attack = later->attack;
        meter->onset = later->onset + (int32_t)first_step;
        meter->stolen_kwh = later->stolen_kwh;
    }
}

GS_VECTORISED static void fill_missing(float *row, int64_t steps) {
    for (int64_t t = 0; t < steps; t++)
        row[t] = NAN;
}

static gs_status join_values(const joining *self, const gs_stored_row *const *rows, int64_t count,
                             float *row, gs_error *error) {
    int64_t filled = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = self->first_steps[rows[i]->source];
        const int64_t width = self->parts[rows[i]->source].width;
        const int64_t shared = gs_clamp(filled - first, 0, width);
        fill_missing(row + filled, first - filled);
        const int64_t conflict = overlay(self, rows[i]->values, shared, row + first);
        if (conflict >= 0)
            return refuse_overlap(self, rows, rows[i], first + conflict, error);
        memcpy(row + first + shared, rows[i]->values + shared,
               (size_t)(width - shared) * sizeof *row);
        filled = gs_max(filled, first + width);
    }
    fill_missing(row + filled, self->calendar.steps - filled);
    return GS_OK;
}

static int by_first_register(const void *left, const void *right) {
    const gs_register_ends *a = left, *b = right;
    return GS_ORDER(a->first.time, b->first.time);
}

static gs_register_ends close_seams(joining *self, const gs_stored_row *const *rows, int64_t count,
                                    float *row) {
    self->ends =
        gs_reserve(self->pool, self->ends, &self->ends_capacity, count, sizeof *self->ends);
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        if (rows[i]->ends)
            memcpy(&self->ends[found++], rows[i]->ends, sizeof *self->ends);
    qsort(self->ends, (size_t)found, sizeof *self->ends, by_first_register);
    gs_register_ends all = {0};
    for (int64_t i = 0; i < found; i++)
        gs_close_seam(&self->calendar, &all, &self->ends[i], self->repairs, row);
    return all;
}

static gs_status next_meters(gs_job *job, void *source, gs_block *block) {
    joining *self = source;
    *block = gs_empty_block(&self->buffer);
    for (int64_t m = 0, count; m < self->buffer.count; block->count = ++m) {
        const gs_stored_row *const *rows;
        GS_TRY(gs_row_sorter_next(self->sorter, &rows, &count, &job->error));
        if ((block->last = !count))
            break;
        block->meters[m] = rows[0]->meter;
        for (int64_t i = 0; i < count; i++)
            join_meter(&block->meters[m], &rows[i]->meter, self->first_steps[rows[i]->source]);
        if (!self->with_values)
            continue;
        float *row = block->values + m * self->calendar.steps;
        GS_TRY(join_values(self, rows, count, row, &job->error));
        if (block->ends)
            block->ends[m] = close_seams(self, rows, count, row);
        gs_meter_fingerprint(&block->meters[m], row, self->calendar.steps);
    }
    return GS_OK;
}

static gs_status start_pass(joining *self, bool with_values) {
    gs_row_sorter_rewind(self->sorter, self->with_values = with_values);
    return GS_OK;
}

static gs_status rewind_meters(gs_job *job, void *self) {
    (void)job;
    return start_pass(self, true);
}

static gs_status rewind_roll(gs_job *job, void *self) {
    (void)job;
    return start_pass(self, false);
}

static gs_status place_part(gs_job *job, joining *self, int p) {
    gs_source *part = &self->parts[p];
    const gs_period summed = gs_whole_period(gs_step_of(&self->calendar));
    GS_TRY(gs_source_resample_saying(job, self->pool, &summed, self->repairs, part));
    self->first_steps[p] = gs_step_at(&self->calendar, part->calendar.start);
    if (gs_step_time(&self->calendar, self->first_steps[p]) == part->calendar.start)
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: its steps (%s) start within those of the other files (%s); ingest all at a "
                   "shorter step",
                   part->name, gs_columns_describe(self->pool, &part->calendar),
                   gs_columns_describe(self->pool, &self->calendar));
}

static gs_status count_meters(gs_job *job, void *source, gs_block *block) {
    (void)job;
    joining *self = source;
    self->meters += block->count;
    for (int64_t i = 0; i < block->count; i++)
        self->grouped += block->meters[i].group != block->meters[i].key;
    return GS_OK;
}

gs_status gs_sources_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                          const gs_source *parts, int count, const char *name, gs_repairs *repairs,
                          gs_source *joined) {
    joining *self = GS_NEW(pool, joining, 1);
    *self = (joining){.pool = pool,
                      .parts = gs_copy(pool, parts, count, sizeof *parts),
                      .first_steps = GS_NEW(pool, int64_t, count),
                      .repeats = (gs_repeats)options->repeats,
                      .repairs = repairs};
    GS_TRY(gs_joint_calendar(parts, count, &self->calendar, &job->error));
    *joined = (gs_source){.calendar = self->calendar,
                          .width = self->calendar.steps,
                          .name = name,
                          .self = self,
                          .next = next_meters,
                          .rewind = rewind_meters};
    for (int p = 0; p < count; p++) {
        GS_TRY(place_part(job, self, p));
        joined->has_ends |= parts[p].has_ends;
    }
    for (int p = 0; p < count && joined->has_ends; p++)
        if (!parts[p].has_ends)
            gs_say(job,
                   "%s: it keeps no registers, so the step between it and a period of registers is "
                   "missing",
                   parts[p].name);
    GS_TRY(gs_row_sorter_fill(job, pool, self->parts, count, GS_BY_KEY, options->scratch,
                              &self->sorter));
    self->buffer = gs_block_buffer(pool, joined);
    gs_source *roll = gs_copy(pool, joined, 1, sizeof *joined);
    roll->rewind = rewind_roll;
    GS_TRY(gs_source_scan(job, roll, count_meters, self));
    joined->expected_rows = gs_total(job->comm, self->meters);
    // The order of the keys is the canonical one while each meter is its own group.
    joined->roll = joined->expected_rows && !gs_any(job->comm, self->grouped) ? roll : NULL;
    return start_pass(self, true);
}
