// Serves readings that first had to be gathered by meter: those of long files, and of wide files
// that cover different periods.
#include "input/meter_files.h"

#include "base/numeric.h"
#include "input/directory.h"
#include "input/reading_batch.h"
#include "readings/shelf.h"

enum { COUNTS = UINT16_MAX + 1 };

typedef struct {
    gs_meter_files input;
    gs_batch_reader *reader;
    gs_shelf *shelf;
    gs_assembler assembler;
    int64_t full_count; // of finer readings in a step that was wholly observed; 0 if unknown
    int64_t served;
    gs_block buffer; // its count is the capacity
    gs_reading *readings;
    int32_t *steps;
} gathered_source;

// What to look for in the files, to name a line in a message.
typedef struct {
    bool any_meter;
    uint64_t key;
    gs_reading reading;
} wanted_reading;

static void *send_to_owners(gs_pool *pool, gs_comm *comm, void *items, size_t size,
                            int64_t *count) {
    if (comm->size == 1)
        return items;
    const gs_route route = gs_route_by_hash(pool, comm, items, size, *count);
    void *arrivals = gs_alloc(pool, *count = route.received, size);
    gs_route_send(&route, items, size, arrivals);
    return arrivals;
}

static gs_status gather(gs_job *job, gs_pool *pool, gathered_source *self) {
    self->shelf = gs_shelf_create(pool, self->input.files[0].layout.cumulative);
    self->reader = gs_batch_reader_create(pool, &self->input);
    for (bool more = true; more;) {
        GS_SCRATCH(scratch);
        gs_batch batch;
        GS_TRY(gs_job_agree(job, gs_batch_read(self->reader, &batch, &job->error)));
        more = gs_any(job->comm, !batch.last);
        const gs_meter *meters =
            send_to_owners(scratch, job->comm, batch.meters, sizeof *meters, &batch.meter_count);
        const gs_keyed_reading *readings =
            send_to_owners(scratch, job->comm, batch.readings, sizeof *readings, &batch.count);
        for (int64_t i = 0; i < batch.meter_count; i++)
            gs_shelf_add_meter(self->shelf, &meters[i]);
        gs_shelf_add_readings(self->shelf, readings, batch.count);
    }
    return GS_OK;
}

// Times on several clocks have no local day in common, so they are read again as UTC.
static gs_status gather_on_one_clock(gs_job *job, gs_pool *pool, gathered_source *self) {
    gs_pool *first_try = gs_pool_create(pool);
    GS_TRY(gather(job, first_try, self));
    gs_clocks *clocks = gs_batch_clocks(self->reader);
    gs_max_i64(job->comm, (int64_t *)clocks, sizeof *clocks / sizeof(int64_t));
    if (self->input.csv->options->time_zone || !gs_clocks_are_mixed(clocks))
        return GS_OK;
    gs_say(job, "%s: its times are on several clocks, so all are put on UTC; %s", self->input.name,
           "for local days, give --time-zone");
    gs_pool_destroy(first_try);
    self->input.csv->to_utc = true;
    gs_csv_restart(self->input.csv, 0);
    return gather(job, pool, self);
}

static bool matches(const wanted_reading *wanted, const gs_keyed_reading *found) {
    // The shelf may have rounded the value.
    const double value = found->reading.value, held = wanted->reading.value;
    return found->reading.time == wanted->reading.time &&
           (wanted->any_meter ||
            (found->key == wanted->key && (value == held || (float)value == held)));
}

// Collective. Keeping every reading's line would double the memory, so the files are
// read once more instead.
static const char *find_line(gs_job *job, gathered_source *self, const wanted_reading *wanted) {
    gs_csv *csv = self->input.csv;
    int64_t origin = INT64_MAX;
    gs_csv_restart(csv, 0);
    for (gs_batch batch = {0}; origin == INT64_MAX && !batch.last;) {
        if (gs_batch_read(self->reader, &batch, &job->error) != GS_OK)
            break;
        for (int64_t i = 0; i < batch.count; i++)
            if (matches(wanted, &batch.readings[i]))
                origin = gs_min(origin, (int64_t)batch.origins[i]);
    }
    gs_min_i64(job->comm, &origin, 1);
    return origin == INT64_MAX ? self->input.name : gs_csv_locate(csv->pool, csv, (uint64_t)origin);
}

// Collective. The gaps between the readings of a keyed sample of meters.
static uint32_t *sample_gaps(gs_pool *pool, gs_comm *comm, gathered_source *self, int64_t *count) {
    enum { ENOUGH_METERS = 32, ENOUGH_READINGS = 30000 };
    const gs_shelf *shelf = self->shelf;
    const int64_t one_in = gs_max(1, gs_min(gs_total(comm, shelf->count) / ENOUGH_METERS,
                                            gs_total(comm, shelf->readings) / ENOUGH_READINGS));
    int64_t own = 0, capacity = 0;
    uint32_t *gaps = NULL;
    for (int64_t m = 0; m < shelf->count; m++) {
        if (shelf->meters[m].key % (uint64_t)one_in)
            continue;
        const int64_t held = gs_shelf_copy(shelf, m, self->readings);
        gaps = gs_reserve(pool, gaps, &capacity, own + held, sizeof *gaps);
        for (int64_t i = 0; i < held; i++)
            gaps[own + i] = self->readings[i].time;
        own += gs_times_to_gaps(gaps + own, held);
    }
    return gs_gather_all(pool, comm, gaps, own, sizeof *gaps, count);
}

// Collective. Most ranks have seen most times, so each time's owner drops its repeats first.
static uint32_t *all_times(gs_pool *pool, gs_comm *comm, gs_batch_reader *reader, int64_t *count) {
    const uint32_t *seen = gs_batch_times(reader, count);
    int *owners = GS_NEW(pool, int, *count);
    for (int64_t i = 0; i < *count; i++)
        owners[i] = gs_owner(comm, gs_draw(0, seen[i]));
    const gs_route route = gs_route_plan(pool, comm, owners, *count);
    uint32_t *own = GS_NEW(pool, uint32_t, route.received);
    gs_route_send(&route, seen, sizeof *seen, own);
    return gs_gather_all(pool, comm, own, gs_distinct_times(own, route.received), sizeof *own,
                         count);
}

static gs_status find_grid(gs_job *job, gs_pool *pool, gathered_source *self) {
    GS_SCRATCH(scratch);
    int64_t count, gap_count;
    uint32_t *times = all_times(scratch, job->comm, self->reader, &count);
    if (!count)
        return GS_FAIL(&job->error, "%s: it holds no meters", self->input.name);
    const int64_t stray = gs_stray_time(times, &count);
    if (stray >= 0) {
        const char *line = find_line(job, self, &(wanted_reading){true, 0, {0, (uint32_t)stray}});
        return GS_FAIL(&job->error, "%s: %s " GS_STRAY_COMPLAINT, line,
                       gs_format_time(stray, false).text);
    }
    uint32_t *gaps = sample_gaps(scratch, job->comm, self, &gap_count);
    if (!gap_count)
        gap_count = gs_times_to_gaps(gaps = gs_copy(scratch, times, count, sizeof *times), count);
    const gs_calendar grid = gs_grid_over(times, count, gs_usual_step(gaps, gap_count, count));
    const bool cumulative = self->input.files[0].layout.cumulative;
    return gs_error_within(
        &job->error, gs_assembler_create(pool, &grid, cumulative, &self->assembler, &job->error),
        self->input.name);
}

// Collective. The commonest count, since the largest is that of the day when clocks go back.
static int64_t usual_count(gs_comm *comm, gathered_source *self) {
    GS_SCRATCH(scratch);
    int64_t *rows = GS_NEW(scratch, int64_t, COUNTS), usual = 2;
    for (int64_t m = 0; m < self->shelf->count; m++)
        for (int64_t i = gs_shelf_copy(self->shelf, m, self->readings); i--;)
            rows[self->readings[i].count]++;
    gs_sum_i64(comm, rows, COUNTS);
    for (int64_t count = usual; count < COUNTS; count++)
        usual = rows[count] && rows[count] >= rows[usual] ? count : usual;
    return usual - 1;
}

// Months differ in length, so one is not scaled up for holding fewer readings than another.
static void make_up_for_counts(const gathered_source *self, int64_t count) {
    const bool monthly = self->assembler.grid.kind == GS_STEP_MONTHS;
    for (gs_reading *reading = self->readings; reading < self->readings + count; reading++) {
        const double whole = gs_whole_step(reading->value, reading->count - 1, self->full_count);
        if (reading->count && (!monthly || isnan(whole)))
            reading->value = whole;
    }
}

static bool serve_meter(gathered_source *self, gs_meter *meter, float *row,
                        wanted_reading clash[2]) {
    *meter = self->shelf->meters[self->served];
    const int64_t count = gs_shelf_copy(self->shelf, self->served, self->readings);
    if (self->full_count)
        make_up_for_counts(self, count);
    gs_grid_place(&self->assembler.grid, self->readings, count, self->steps);
    gs_conflict conflict;
    if (!gs_assemble(&self->assembler, self->readings, self->steps, count, row, &conflict)) {
        gs_shelf_copy(self->shelf, self->served, self->readings);
        clash[0] = (wanted_reading){false, meter->key, self->readings[conflict.first]};
        clash[1] = (wanted_reading){false, meter->key, self->readings[conflict.second]};
        return false;
    }
    gs_meter_take_stock(meter, row, self->assembler.calendar.steps);
    self->served++;
    return true;
}

static gs_status refuse_clash(gs_job *job, gathered_source *self, int finder,
                              wanted_reading clash[2]) {
    gs_broadcast(job->comm, clash, 2 * sizeof *clash, finder);
    const char *first = find_line(job, self, &clash[0]), *second = find_line(job, self, &clash[1]);
    if (job->comm->rank != finder)
        return GS_OK;
    const char *remedy = clash[0].reading.time == clash[1].reading.time
                             ? "remove one of them"
                             : "a meter has one reading a step, so sum them, give --time-zone if "
                               "they are in UTC, or ingest finer meters apart with --step";
    const int digits = self->shelf->exact ? 15 : 7;
    return GS_FAIL(&job->error,
                   "%s: meter '%s' has conflicting readings for the step at %s: %.*g here, and "
                   "%.*g at %s; %s",
                   second, self->shelf->meters[self->served].id,
                   gs_format_time(clash[0].reading.time, clash[0].reading.time % GS_DAY).text,
                   digits, clash[1].reading.value, digits, clash[0].reading.value, first, remedy);
}

static gs_status next_meters(gs_job *job, void *self, gs_block *block) {
    gathered_source *source = self;
    *block = (gs_block){gs_min(source->buffer.count, source->shelf->count - source->served),
                        source->buffer.meters, source->buffer.values};
    wanted_reading clash[2] = {0};
    bool served = true;
    for (int64_t i = 0; i < block->count && served; i++)
        served = serve_meter(source, &block->meters[i],
                             block->values + i * source->assembler.calendar.steps, clash);
    block->last = source->served == source->shelf->count;
    const int finder = (int)gs_largest(job->comm, served ? -1 : job->comm->rank);
    return finder < 0 ? GS_OK : refuse_clash(job, source, finder, clash);
}

static gs_status rewind_meters(gs_job *job, void *self) {
    (void)job;
    ((gathered_source *)self)->served = 0;
    return GS_OK;
}

gs_status gs_gathered_source_open(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                                  gs_source *source) {
    gathered_source *self = GS_NEW(pool, gathered_source, 1);
    self->input = *input;
    GS_TRY(gather_on_one_clock(job, pool, self));
    const int64_t longest = gs_shelf_longest(self->shelf);
    self->readings = GS_NEW(pool, gs_reading, longest);
    self->steps = GS_NEW(pool, int32_t, longest);
    GS_TRY(find_grid(job, pool, self));
    if (input->csv->options->count_column)
        self->full_count = usual_count(job->comm, self);
    *source = gs_meter_files_source(pool, input, &self->assembler.calendar, &self->buffer);
    source->expected_rows = gs_total(job->comm, self->shelf->count);
    source->self = self;
    source->next = next_meters;
    source->rewind = rewind_meters;
    return GS_OK;
}
