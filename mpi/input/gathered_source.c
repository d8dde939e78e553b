// Serves readings that first had to be gathered by meter, on the calendar that their times suggest.
#include "mpi/comm/directory.h"
#include "mpi/input/conflicts.h"
#include "mpi/input/skimmed_source.h"
#include "src/base/numeric.h"

enum { COUNTS = UINT16_MAX + 1 };

typedef struct {
    gs_comm *comm;
    gs_meter_files *input;
    gs_gathering gathered;
    const gs_meter *meters;
    int64_t count, served;
    bool drops_labels;
    const gs_form *short_cut; // the usual form, if it has one
    gs_step_finder finder;
    gs_block buffer; // its count is the capacity
} gathered_source;

// Collective. The lengths of the readings of a keyed sample of meters, or else the gaps between
// them.
static int64_t *sample_gaps(gs_pool *pool, gs_comm *comm, gathered_source *self, int64_t *count) {
    enum { ENOUGH_METERS = 32, ENOUGH_READINGS = 30000 };
    const int64_t one_in =
        gs_max(1, gs_min(gs_total(comm, self->count) / ENOUGH_METERS,
                         gs_total(comm, self->gathered.readings) / ENOUGH_READINGS));
    const gs_form *forms = self->gathered.forms->items;
    int64_t own = 0, capacity = 0, *gaps = NULL;
    for (int64_t m = 0, held; m < self->count; m++) {
        if (self->meters[m].key % (uint64_t)one_in)
            continue;
        const gs_reading *readings = gs_buckets_readings(self->gathered.buckets, m, &held);
        gaps = gs_reserve(pool, gaps, &capacity, own + held + 1, sizeof *gaps);
        for (int64_t i = 0; i < held; i++)
            if (forms[readings[i].form].seconds)
                gaps[own++] = forms[readings[i].form].seconds;
        int64_t times = 0;
        for (int64_t i = 0; i < held; i++)
            if (!forms[readings[i].form].seconds)
                gaps[own + times++] = readings[i].time;
        own += gs_times_to_gaps(gaps + own, times);
    }
    return gs_gather_all(pool, comm, gaps, own, sizeof *gaps, count);
}

// Collective. Most ranks have seen most times, so each time's owner drops its repeats first.
static int64_t *all_marks(gs_pool *pool, gs_comm *comm, gs_known_cells *known, int64_t *count) {
    const int64_t *seen = gs_seen_marks(known, count);
    int *owners = GS_NEW(pool, int, *count);
    for (int64_t i = 0; i < *count; i++)
        owners[i] = gs_owner(comm, gs_draw(0, (uint64_t)seen[i]));
    const gs_route route = gs_route_plan(pool, comm, owners, *count);
    int64_t *own = gs_route_deliver(pool, &route, seen, sizeof *seen);
    int64_t *all =
        gs_gather_all(pool, comm, own, gs_distinct_times(own, route.received), sizeof *own, count);
    *count = gs_distinct_times(all, *count);
    return all;
}

static bool has_left_over_id(const gs_layout *layout) {
    for (int i = 0; i < layout->watched_count; i++)
        if (layout->watched[i].reason == GS_WATCH_ID)
            return true;
    return false;
}

// Collective. Real meters are read at the same times. A few that take turns are one meter's
// statuses, and as many as there are rows are the rows' numbers.
static gs_status check_ids(gs_job *job, gathered_source *self, const gs_times_seen *seen) {
    enum { FEW_METERS = 12 };
    gs_meter_files *input = self->input;
    const int64_t meters = seen->meters, files = input->csv->file_count;
    const int64_t readings = seen->readings;
    const int64_t span =
        gs_marked_time(seen->marks[seen->mark_count - 1]) - gs_marked_time(*seen->marks);
    const bool take_turns = meters > files && 5 * readings < 6 * seen->mark_count &&
                            span <= 2L * GS_DAY * seen->mark_count;
    // A month's bills that are added to a data set look just the same.
    const bool number_rows =
        take_turns && meters == readings && meters > FEW_METERS && !input->joined;
    const gs_layout *layout = &input->files[0].layout;
    input->id_is_refuted =
        has_left_over_id(layout) && take_turns && (number_rows || meters <= FEW_METERS * files);
    if (number_rows && !input->id_is_refuted && !input->csv->options->id_column &&
        layout->kind == GS_LONG)
        return GS_FAIL(&job->error,
                       "%s: no two rows have the same ID, so it seems to number the rows; give "
                       "--id-column none if the file is one meter, or name the column of meters",
                       input->name);
    return GS_OK;
}

// Collective. The commonest count, since the largest is that of the day when clocks go back.
static int64_t usual_count(gs_comm *comm, gathered_source *self) {
    GS_SCRATCH(scratch);
    int64_t *rows = GS_NEW(scratch, int64_t, COUNTS), usual = 2;
    for (int64_t m = 0, count; m < self->count; m++)
        for (const gs_reading *readings = gs_buckets_readings(self->gathered.buckets, m, &count);
             count--;)
            rows[self->gathered.forms->items[readings[count].form].count]++;
    gs_sum_i64(comm, rows, COUNTS);
    for (int64_t count = usual; count < COUNTS; count++)
        usual = rows[count] && rows[count] >= rows[usual] ? count : usual;
    return usual - 1;
}

// Collective.
static const int64_t *count_by_day(gs_pool *pool, void *source) {
    gathered_source *self = source;
    int64_t *by_day = GS_NEW(pool, int64_t, GS_DAYS_OF_TIMES);
    for (int64_t m = 0, count; m < self->count; m++) {
        const gs_reading *readings = gs_buckets_readings(self->gathered.buckets, m, &count);
        for (int64_t i = 0; i < count; i++)
            by_day[readings[i].time / GS_DAY]++;
    }
    gs_sum_i64(self->comm, by_day, GS_DAYS_OF_TIMES);
    return by_day;
}

// Collective. A failed scratch file looks like meters without readings, so call this before
// acting on what the readings showed.
static gs_status check_scratch(gs_job *job, const gathered_source *self) {
    return gs_job_agree(
        job, gs_spill_file_status(&gs_buckets_piles(self->gathered.buckets)->file, &job->error));
}

static gs_status create_assembler(gs_job *job, gs_pool *pool, gathered_source *self,
                                  gs_times_seen *seen) {
    gs_meter_files *input = self->input;
    gs_reading_rules rules = gs_reading_rules_of(input);
    gs_timeline timeline;
    int64_t stray;
    gs_error refusal;
    const gs_status status = gs_timeline_find(seen, &timeline, &stray, &refusal);
    GS_TRY(check_scratch(job, self));
    if (status != GS_OK) {
        const char *place =
            stray < 0 ? input->name : gs_locate_time(job, &self->gathered, (uint32_t)stray);
        return GS_FAIL(&job->error, "%s: %s", place, refusal.message);
    }
    gs_say_strays(job, &timeline, gs_locate_time, &self->gathered);
    if (input->csv->options->count_column)
        rules.full_count = usual_count(job->comm, self);
    input->assembler =
        gs_assembler_create(pool, &timeline, rules, self->gathered.forms, input->repairs);
    const gs_form *usual =
        &self->gathered.forms->items[gs_buckets_usual_form(self->gathered.buckets)];
    if (timeline.calendar.kind == GS_STEP_SECONDS && self->gathered.readings &&
        gs_form_has_short_cut(&input->assembler, usual)) {
        self->short_cut = gs_copy(pool, usual, 1, sizeof *usual);
        self->finder = gs_step_finder_of(&timeline.calendar, usual);
    }
    return GS_OK;
}

static bool serve_meter(gathered_source *self, gs_meter *meter, float *row, gs_clash *clash) {
    gs_assembler *assembler = &self->input->assembler;
    gs_reading_buckets *buckets = self->gathered.buckets;
    const int64_t steps = assembler->timeline.calendar.steps;
    *meter = self->meters[self->served];
    meter->label = self->drops_labels ? GS_UNKNOWN : meter->label;
    if (!self->short_cut || !gs_buckets_lay_out(buckets, self->served, self->finder, steps, row) ||
        !gs_finish_short_cut(assembler, self->short_cut, row)) {
        int64_t count;
        const gs_reading *readings = gs_buckets_readings(buckets, self->served, &count);
        gs_conflict conflict;
        if (!gs_assemble(assembler, readings, count, row, &conflict)) {
            *clash = (gs_clash){
                *meter, {readings[conflict.first], readings[conflict.second]}, conflict.overlap};
            return false;
        }
        meter->bill_days = assembler->bill_days;
    }
    gs_meter_fingerprint(meter, row, steps);
    self->served++;
    return true;
}

static gs_status next_meters(gs_job *job, void *self, gs_block *block) {
    gathered_source *source = self;
    *block = gs_empty_block(&source->buffer);
    block->count = gs_min(source->buffer.count, source->count - source->served);
    const int64_t steps = source->input->assembler.timeline.calendar.steps;
    gs_clash clash = {0};
    bool served = true;
    for (int64_t i = 0; i < block->count && served; i++) {
        served = serve_meter(source, &block->meters[i], block->values + i * steps, &clash);
        if (block->ends)
            block->ends[i] = source->input->assembler.ends;
    }
    block->last = source->served == source->count;
    GS_TRY(check_scratch(job, source));
    const int finder = (int)gs_largest(job->comm, served ? -1 : job->comm->rank);
    return finder < 0 ? GS_OK : gs_refuse_clash(job, &source->gathered, finder, &clash);
}

static gs_status rewind_meters(gs_job *job, void *self) {
    (void)job;
    ((gathered_source *)self)->served = 0;
    return GS_OK;
}

// Collective. `seen` goes with the scratch pool.
static gs_status gather(gs_job *job, gs_pool *pool, gs_pool *scratch, gathered_source *self,
                        gs_time_span kept, gs_times_seen *seen) {
    GS_TRY(gs_gather_readings(job, pool, self->input, kept, &self->gathered));
    self->meters = gs_buckets_meters(self->gathered.buckets, &self->count);
    *seen = gs_times_seen_in(self->input, self->gathered.forms);
    seen->meters = gs_total(job->comm, self->count);
    seen->readings = gs_total(job->comm, self->gathered.readings + self->gathered.dropped);
    seen->count_by_day = count_by_day;
    seen->counted = self;
    seen->marks = all_marks(scratch, job->comm, &self->gathered.batch->known, &seen->mark_count);
    seen->gaps = sample_gaps(scratch, job->comm, self, &seen->gap_count);
    return check_scratch(job, self);
}

// Collective. Drops the readings that lie far from --from and --to. If the rest turn out to be
// bills, or are too few to show their step, it reads the files again and keeps all.
static gs_status gather_period(gs_job *job, gs_pool *pool, gs_pool *scratch, gathered_source *self,
                               gs_times_seen *seen) {
    enum { LEAST_READINGS_A_METER = 3 };
    gs_pool *first_try = gs_pool_create(pool);
    GS_TRY(gather(job, first_try, scratch, self,
                  self->input->may_skim ? GS_ALL_TIME : gs_span_near(&self->input->asked), seen));
    const int64_t kept = gs_total(job->comm, self->gathered.readings);
    if (kept == seen->readings ||
        (kept >= LEAST_READINGS_A_METER * seen->meters && !gs_readings_reach_far(seen)))
        return GS_OK;
    gs_pool_destroy(first_try);
    return gather(job, pool, scratch, self, GS_ALL_TIME, seen);
}

gs_status gs_gathered_source_open(gs_job *job, gs_pool *pool, gs_meter_files *input,
                                  gs_source *source) {
    GS_SCRATCH(scratch);
    gathered_source *self = GS_NEW(pool, gathered_source, 1);
    self->comm = job->comm;
    self->input = input;
    if (input->may_skim)
        gs_csv_skim(input->csv, job->comm->size);
    gs_times_seen seen;
    const gs_status status = gather_period(job, pool, scratch, self, &seen);
    const bool skimmed = gs_any(job->comm, input->csv->skim.leaps);
    if (status != GS_OK)
        return (input->skimming_failed = skimmed) ? GS_OK : status;
    if (skimmed) {
        input->skimming_failed =
            !seen.mark_count ||
            !gs_skimmed_source(job, pool, input, &self->gathered, &seen, source);
        return GS_OK;
    }
    if (seen.mark_count)
        GS_TRY(check_ids(job, self, &seen));
    if (input->id_is_refuted)
        return GS_OK;
    GS_TRY(gs_review_unused_cells(job, input, seen.meters, &self->drops_labels));
    if (!seen.mark_count)
        return GS_FAIL(&job->error, "%s: it holds no meters", input->name);
    GS_TRY(create_assembler(job, pool, self, &seen));
    *source =
        gs_meter_files_source(pool, input, &input->assembler.timeline.calendar, &self->buffer);
    source->expected_rows = seen.meters;
    source->self = self;
    source->next = next_meters;
    source->rewind = rewind_meters;
    return GS_OK;
}
