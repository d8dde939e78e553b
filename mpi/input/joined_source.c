#include "mpi/input/joined_source.h"

#include "mpi/data/row_sorter.h"
#include "mpi/input/resample.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/simd.h"
#include "src/readings/error_codes.h"
#include "src/readings/seams.h"
#include "src/text/date.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gs_pool *pool;
    const char *name;
    gs_source *parts;
    int64_t *first_steps; // of each part, on the joint calendar
    gs_columns calendar;
    int64_t known_steps; // those before the end of --to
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

static gs_register_ends ends_of(const joining *self, const gs_stored_row *row) {
    gs_register_ends ends = {0};
    if (row->ends)
        memcpy(&ends, row->ends, sizeof ends);
    return ends.first.step == 0 && row->meter.observed
               ? gs_ends_of_calendar(&self->parts[row->source].calendar)
               : ends;
}

static bool is_scaled_up(const joining *self, const gs_stored_row *row, int64_t step) {
    const gs_register_ends ends = ends_of(self, row);
    return gs_ends_cut_step(&self->calendar, &ends, step);
}

// Whether some row before the `count`-th holds all of the step.
static bool is_held_whole(const joining *self, const gs_stored_row *const *rows, int64_t count,
                          int64_t step) {
    for (int64_t i = 0; i < count; i++)
        if (!isnan(value_at(self, rows[i], step)) && !is_scaled_up(self, rows[i], step))
            return true;
    return false;
}

// Lays the steps of `rows[i]` before `end` over those of the rows before it. A missing reading
// gives way, and so does a step that was scaled up from a part. Returns the step of a conflict, or
// -1.
static int64_t overlay(const joining *self, const gs_stored_row *const *rows, int64_t i,
                       int64_t end, float *row) {
    static const gs_repair counted_as[] = {[GS_REFUSE_REPEATS] = GS_EXACT_REPEATS,
                                           [GS_SUM_REPEATS] = GS_SUMMED_ROWS,
                                           [GS_LAST_REPEAT] = GS_REPLACED_ROWS};
    const bool sums = self->repeats == GS_SUM_REPEATS;
    for (int64_t t = self->first_steps[rows[i]->source]; t < end; t++) {
        const float later = value_at(self, rows[i], t);
        if (isnan(later))
            continue;
        const bool repeats = !isnan(row[t]);
        if (repeats && !sums && row[t] != later) {
            const bool was_whole = is_held_whole(self, rows, i, t);
            const bool is_whole = !is_scaled_up(self, rows[i], t);
            if (was_whole && !is_whole)
                continue;
            if (was_whole == is_whole && self->repeats == GS_REFUSE_REPEATS)
                return t;
        }
        self->repairs->count[counted_as[self->repeats]] += repeats;
        row[t] = repeats && sums ? row[t] + later : later;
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
        const int64_t conflict = overlay(self, rows, i, first + shared, row);
        if (conflict >= 0)
            return refuse_overlap(self, rows, rows[i], conflict, error);
        memcpy(row + first + shared, rows[i]->values + shared,
               (size_t)(width - shared) * sizeof *row);
        filled = gs_max(filled, first + width);
    }
    fill_missing(row + filled, self->calendar.steps - filled);
    return GS_OK;
}

// A part's only reading for a meter had no others to be judged by; see src/readings/assembler.c.
static void drop_lone_error_codes(const joining *self, const gs_stored_row *const *rows,
                                  int64_t count, float *row) {
    for (int64_t i = 0; i < count && gs_may_repair(self->repairs, GS_ERROR_CODES); i++) {
        if (rows[i]->meter.observed != 1)
            continue;
        int64_t step = self->first_steps[rows[i]->source];
        while (step + 1 < self->calendar.steps && isnan(value_at(self, rows[i], step)))
            step++;
        const float code = value_at(self, rows[i], step);
        if (gs_is_error_code(code) && !isnan(row[step]) &&
            gs_is_beyond_limits(gs_code_limits_of_row(row, self->known_steps), code)) {
            row[step] = NAN;
            self->repairs->count[GS_ERROR_CODES]++;
        }
    }
}

static int by_start(const void *left, const void *right) {
    const gs_register_ends *a = left, *b = right;
    return GS_ORDER(a->first.time, b->first.time);
}

static gs_status close_seams(joining *self, const gs_stored_row *const *rows, int64_t count,
                             float *row, gs_register_ends *all, gs_error *error) {
    self->ends =
        gs_reserve(self->pool, self->ends, &self->ends_capacity, count, sizeof *self->ends);
    for (int64_t i = 0; i < count; i++)
        self->ends[i] = ends_of(self, rows[i]);
    qsort(self->ends, (size_t)count, sizeof *self->ends, by_start);
    *all = (gs_register_ends){0};
    for (int64_t i = 0; i < count; i++) {
        const int64_t until = (int64_t)all->last.time;
        if (gs_close_seam(&self->calendar, all, self->ends[i], self->repairs, row))
            continue;
        const int64_t start = gs_step_time(&self->calendar, gs_step_at(&self->calendar, until));
        return GS_FAIL(error,
                       "%s: meter '%s' has readings in two files that overlap within the step from "
                       "%s, which was already summed; let the later file start there, or where "
                       "the earlier one ends, at %s",
                       self->name, rows[0]->meter.id, gs_format_time(start, start % GS_DAY).text,
                       gs_format_time(until, until % GS_DAY).text);
    }
    self->repairs->count[GS_OPEN_BILLS] += gs_count_open_bills(all);
    return GS_OK;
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
        drop_lone_error_codes(self, rows, count, row);
        if (block->ends)
            GS_TRY(close_seams(self, rows, count, row, &block->ends[m], &job->error));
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
    gs_period summed = gs_whole_period(gs_step_of(&self->calendar));
    summed.aligned_to = &self->calendar;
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
                      .name = name,
                      .parts = gs_copy(pool, parts, count, sizeof *parts),
                      .first_steps = GS_NEW(pool, int64_t, count),
                      .repeats = (gs_repeats)options->repeats,
                      .repairs = repairs};
    GS_TRY(gs_joint_calendar(parts, count, &self->calendar, &job->error));
    gs_period asked;
    GS_TRY(gs_period_parse(options, &asked, &job->error));
    self->known_steps = gs_clamp(gs_step_at(&self->calendar, asked.until), 0, self->calendar.steps);
    *joined = (gs_source){.calendar = self->calendar,
                          .width = self->calendar.steps,
                          .name = name,
                          .self = self,
                          .next = next_meters,
                          .rewind = rewind_meters};
    for (int p = 0; p < count; p++) {
        GS_TRY(place_part(job, self, p));
        joined->has_ends |= self->parts[p].has_ends;
    }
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
