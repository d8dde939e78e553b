// Serves readings that first had to be gathered by meter, on the calendar that their times suggest.
#include "mpi/input/gathering.h"

#include "mpi/comm/directory.h"
#include "src/base/numeric.h"

enum { COUNTS = UINT16_MAX + 1 };

typedef struct {
    gs_pool *pool;
    gs_meter_files input;
    gs_gathering gathered;
    const gs_meter *meters;
    int64_t count, served;
    gs_assembler *assembler;
    int64_t full_count; // of finer readings in a step that was wholly observed; 0 if unknown
    gs_block buffer;    // its count is the capacity
    gs_reading *readings;
    int32_t *steps;
    int64_t reading_capacity, step_capacity;
} gathered_source;

// Collective. The gaps between the readings of a keyed sample of meters.
static uint32_t *sample_gaps(gs_pool *pool, gs_comm *comm, gathered_source *self, int64_t *count) {
    enum { ENOUGH_METERS = 32, ENOUGH_READINGS = 30000 };
    const int64_t one_in =
        gs_max(1, gs_min(gs_total(comm, self->count) / ENOUGH_METERS,
                         gs_total(comm, self->gathered.readings) / ENOUGH_READINGS));
    int64_t own = 0, capacity = 0;
    uint32_t *gaps = NULL;
    for (int64_t m = 0, held; m < self->count; m++) {
        if (self->meters[m].key % (uint64_t)one_in)
            continue;
        const gs_reading *readings = gs_buckets_readings(self->gathered.shelf, m, &held);
        gaps = gs_reserve(pool, gaps, &capacity, own + held, sizeof *gaps);
        for (int64_t i = 0; i < held; i++)
            gaps[own + i] = readings[i].time;
        own += gs_times_to_gaps(gaps + own, held);
    }
    return gs_gather_all(pool, comm, gaps, own, sizeof *gaps, count);
}

// Collective. Most ranks have seen most times, so each time's owner drops its repeats first.
static uint32_t *all_times(gs_pool *pool, gs_comm *comm, gs_known_cells *known, int64_t *count) {
    const uint32_t *seen = gs_seen_times(known, count);
    int *owners = GS_NEW(pool, int, *count);
    for (int64_t i = 0; i < *count; i++)
        owners[i] = gs_owner(comm, gs_draw(0, seen[i]));
    const gs_route route = gs_route_plan(pool, comm, owners, *count);
    uint32_t *own = gs_route_deliver(pool, &route, seen, sizeof *seen);
    return gs_gather_all(pool, comm, own, gs_distinct_times(own, route.received), sizeof *own,
                         count);
}

static gs_status find_grid(gs_job *job, gs_pool *pool, gathered_source *self) {
    GS_SCRATCH(scratch);
    int64_t count, gap_count;
    uint32_t *times = all_times(scratch, job->comm, &self->gathered.batch->known, &count);
    if (!count)
        return GS_FAIL(&job->error, "%s: it holds no meters", self->input.name);
    const int64_t stray = gs_stray_time(times, &count);
    if (stray >= 0) {
        const char *line =
            gs_locate_reading(job, &self->gathered, &(gs_wanted_reading){0, {0, (uint32_t)stray}});
        return GS_FAIL(&job->error, "%s: %s " GS_STRAY_COMPLAINT, line,
                       gs_format_time(stray, false).text);
    }
    uint32_t *gaps = sample_gaps(scratch, job->comm, self, &gap_count);
    if (!gap_count)
        gap_count = gs_times_to_gaps(gaps = gs_copy(scratch, times, count, sizeof *times), count);
    const gs_columns grid = gs_grid_over(times, count, gs_usual_step(gaps, gap_count, count));
    return gs_error_within(&job->error,
                           gs_meter_files_set_grid(pool, &self->input, &grid, &job->error),
                           self->input.name);
}

// Collective. The commonest count, since the largest is that of the day when clocks go back.
static int64_t usual_count(gs_comm *comm, gathered_source *self) {
    GS_SCRATCH(scratch);
    int64_t *rows = GS_NEW(scratch, int64_t, COUNTS), usual = 2;
    for (int64_t m = 0, count; m < self->count; m++)
        for (const gs_reading *readings = gs_buckets_readings(self->gathered.shelf, m, &count);
             count--;)
            rows[readings[count].count]++;
    gs_sum_i64(comm, rows, COUNTS);
    for (int64_t count = usual; count < COUNTS; count++)
        usual = rows[count] && rows[count] >= rows[usual] ? count : usual;
    return usual - 1;
}

// Months differ in length, so one is not scaled up for holding fewer readings than another.
static void make_up_for_counts(const gathered_source *self, gs_reading *readings, int64_t count) {
    const bool monthly = self->assembler->grid.kind == GS_STEP_MONTHS;
    for (gs_reading *reading = readings; reading < readings + count; reading++) {
        const double whole = gs_whole_step(reading->value, reading->count - 1, self->full_count);
        if (reading->count && (!monthly || isnan(whole)))
            reading->value = whole;
    }
}

static bool assemble(gathered_source *self, float *row, gs_wanted_reading clash[2]) {
    const uint64_t key = self->meters[self->served].key;
    int64_t count;
    const gs_reading *as_read = gs_buckets_readings(self->gathered.shelf, self->served, &count);
    self->readings =
        gs_reserve(self->pool, self->readings, &self->reading_capacity, count, sizeof *as_read);
    gs_reading *readings = memcpy(self->readings, as_read, (size_t)count * sizeof *as_read);
    gs_assembler_drop_codes(self->assembler, readings, count);
    if (self->full_count)
        make_up_for_counts(self, readings, count);
    self->steps = gs_reserve(self->pool, self->steps, &self->step_capacity, count, sizeof(int32_t));
    gs_grid_place(&self->assembler->grid, readings, count, self->steps);
    gs_conflict conflict;
    if (gs_assemble(self->assembler, readings, self->steps, count, row, &conflict))
        return true;
    clash[0] = (gs_wanted_reading){key, as_read[conflict.first]};
    clash[1] = (gs_wanted_reading){key, as_read[conflict.second]};
    return false;
}

static bool serve_meter(gathered_source *self, gs_meter *meter, float *row,
                        gs_wanted_reading clash[2]) {
    const gs_columns *grid = &self->assembler->grid;
    const bool laid_out = !self->assembler->cumulative &&
                          gs_buckets_lay_out(self->gathered.shelf, self->served, grid, row) &&
                          gs_row_is_plain(self->assembler, row);
    if (!laid_out && !assemble(self, row, clash))
        return false;
    *meter = self->meters[self->served];
    gs_meter_fingerprint(meter, row, self->assembler->calendar.steps);
    self->served++;
    return true;
}

static gs_status refuse_clash(gs_job *job, gathered_source *self, int finder,
                              gs_wanted_reading clash[2]) {
    gs_broadcast(job->comm, clash, 2 * sizeof *clash, finder);
    const char *first = gs_locate_reading(job, &self->gathered, &clash[0]);
    const char *second = gs_locate_reading(job, &self->gathered, &clash[1]);
    if (job->comm->rank != finder)
        return GS_OK;
    const char *remedy = clash[0].reading.time == clash[1].reading.time
                             ? "remove one of them"
                             : "a meter has one reading a step, so sum them, give --time-zone if "
                               "they are in UTC, or ingest finer meters apart with --step";
    const int digits = self->assembler->cumulative ? 15 : 7;
    return GS_FAIL(&job->error,
                   "%s: meter '%s' has conflicting readings for the step at %s: %.*g here, and "
                   "%.*g at %s; %s",
                   second, self->meters[self->served].id,
                   gs_format_time(clash[0].reading.time, clash[0].reading.time % GS_DAY).text,
                   digits, clash[1].reading.value, digits, clash[0].reading.value, first, remedy);
}

static gs_status next_meters(gs_job *job, void *self, gs_block *block) {
    gathered_source *source = self;
    *block = (gs_block){gs_min(source->buffer.count, source->count - source->served),
                        source->buffer.meters, source->buffer.values};
    gs_wanted_reading clash[2] = {0};
    bool served = true;
    for (int64_t i = 0; i < block->count && served; i++)
        served = serve_meter(source, &block->meters[i],
                             block->values + i * source->assembler->calendar.steps, clash);
    block->last = source->served == source->count;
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
    *self = (gathered_source){pool, *input, .assembler = input->assembler};
    GS_TRY(gs_gather_readings(job, pool, &self->input, &self->gathered));
    self->meters = gs_buckets_meters(self->gathered.shelf, &self->count);
    GS_TRY(find_grid(job, pool, self));
    if (input->csv->options->count_column)
        self->full_count = usual_count(job->comm, self);
    *source = gs_meter_files_source(pool, input, &self->buffer);
    source->expected_rows = gs_total(job->comm, self->count);
    source->self = self;
    source->next = next_meters;
    source->rewind = rewind_meters;
    return GS_OK;
}
