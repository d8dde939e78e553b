#include "mpi/input/gathering.h"

#include "mpi/comm/directory.h"
#include "mpi/job/spill.h"
#include "src/base/numeric.h"

// Where the meter with each of a reader's numbers is kept. Asking once for each meter spares
// the owner a search for each reading.
typedef struct {
    gs_pool *pool;
    int *ranks;
    uint32_t *positions;
    int64_t rank_capacity, position_capacity;
    // The forms of all ranks, and the position among them of each of this rank's.
    gs_forms *all_forms;
    uint32_t *forms;
    int64_t form_count;
} addresses;

static void send_meters(gs_comm *comm, const gs_gathering *to, addresses *book) {
    GS_SCRATCH(scratch);
    const gs_known_cells *known = &to->batch->known;
    const int64_t first = known->first_new, count = known->new_count;
    const gs_route route =
        gs_route_by_hash(scratch, comm, known->new_meters, sizeof(gs_meter), count);
    const gs_meter *meters = gs_route_deliver(scratch, &route, known->new_meters, sizeof *meters);
    uint32_t *positions = GS_NEW(scratch, uint32_t, route.received);
    for (int64_t i = 0; i < route.received; i++)
        positions[i] = gs_buckets_add_meter(to->buckets, &meters[i]);
    book->positions = gs_reserve(book->pool, book->positions, &book->position_capacity,
                                 first + count, sizeof *positions);
    gs_route_answer(&route, positions, sizeof *positions, book->positions + first);
    book->ranks =
        gs_reserve(book->pool, book->ranks, &book->rank_capacity, first + count, sizeof(int));
    for (int64_t i = 0; i < count; i++)
        book->ranks[first + i] = gs_owner(comm, known->new_meters[i].key);
}

// Every rank adds the new forms in the same order, and so numbers them alike.
static void share_forms(gs_comm *comm, const gs_forms *own, addresses *book) {
    GS_SCRATCH(scratch);
    int64_t count;
    const gs_form *added = gs_gather_all(scratch, comm, own->items + book->form_count,
                                         own->count - book->form_count, sizeof *added, &count);
    for (int64_t i = 0; i < count; i++)
        gs_forms_add(book->all_forms, &added[i]);
    book->forms = gs_resize(book->pool, book->forms, own->count, sizeof *book->forms);
    for (; book->form_count < own->count; book->form_count++)
        book->forms[book->form_count] =
            gs_forms_add(book->all_forms, &own->items[book->form_count]);
}

static void send_readings(gs_comm *comm, gs_gathering *to, const addresses *book) {
    GS_SCRATCH(scratch);
    gs_reading *readings = to->batch->readings;
    uint32_t *meters = to->batch->meters;
    int64_t count = to->batch->count;
    int *ranks = comm->size > 1 ? GS_NEW(scratch, int, count) : NULL;
    for (int64_t i = 0; ranks && i < count; i++) {
        ranks[i] = book->ranks[meters[i]];
        readings[i].form = book->forms[readings[i].form];
    }
    for (int64_t i = 0; i < count; i++)
        meters[i] = book->positions[meters[i]];
    if (ranks) {
        const gs_route route = gs_route_plan(scratch, comm, ranks, count);
        meters = gs_route_deliver(scratch, &route, meters, sizeof *meters);
        readings = gs_route_deliver(scratch, &route, readings, sizeof *readings);
        count = route.received;
    }
    gs_buckets_add_readings(to->buckets, meters, readings, count);
    to->readings += count;
}

static void count_runs(gs_gathering *to, uint32_t *latest_meter) {
    for (int64_t i = 0; i < to->batch->count; i++) {
        to->runs += to->batch->meters[i] != *latest_meter;
        *latest_meter = to->batch->meters[i];
    }
}

static void drop_readings_beyond(gs_time_span kept, const gs_forms *forms, gs_gathering *from) {
    gs_batch *batch = from->batch;
    int64_t count = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        const gs_reading reading = batch->readings[count] = batch->readings[i];
        batch->meters[count] = batch->meters[i];
        count += gs_reading_is_in(kept, reading.time, &forms->items[reading.form]);
    }
    from->dropped += batch->count - count;
    batch->count = count;
}

static gs_status gather(gs_job *job, gs_pool *pool, gs_meter_files *input, gs_time_span kept,
                        gs_gathering *to) {
    GS_SCRATCH(scratch);
    addresses book = {.pool = scratch,
                      .ranks = GS_NEW(scratch, int, 0),
                      .positions = GS_NEW(scratch, uint32_t, 0),
                      .forms = GS_NEW(scratch, uint32_t, 0),
                      .all_forms = GS_NEW(pool, gs_forms, 1)};
    *book.all_forms = gs_forms_create(pool);
    memset(input->repairs->count, 0, sizeof input->repairs->count);
    input->csv->skim.leaps = input->csv->skim.skipped = 0;
    gs_csv_restart(input->csv, 0);
    *to = (gs_gathering){
        .buckets = gs_buckets_create(pool, gs_reading_rules_of(input).cumulative,
                                     gs_choose_spill(job->comm, input->csv->options->scratch)),
        .forms = book.all_forms,
        .batch = gs_batch_create(pool, input)};
    uint32_t latest = UINT32_MAX;
    gs_piles *piles = gs_buckets_piles(to->buckets);
    for (bool more = true; more;) {
        gs_status status = gs_spill_file_status(&piles->file, &job->error);
        status = status == GS_OK ? gs_batch_read(to->batch, &job->error) : status;
        int64_t any[] = {status != GS_OK, !to->batch->last, to->batch->known.new_count,
                         input->forms.count > book.form_count};
        gs_max_i64(job->comm, any, GS_COUNT(any));
        if (any[0])
            return gs_job_agree(job, status);
        more = any[1];
        if (input->csv->skim.leap)
            count_runs(to, &latest);
        if (kept.from > 0 || kept.until < INT64_MAX)
            drop_readings_beyond(kept, &input->forms, to);
        if (any[2])
            send_meters(job->comm, to, &book);
        if (any[3])
            share_forms(job->comm, &input->forms, &book);
        send_readings(job->comm, to, &book);
    }
    return gs_finish_piles(job, piles, input->name);
}

// Times on several clocks have no local day in common, so they are read again as UTC.
gs_status gs_gather_readings(gs_job *job, gs_pool *pool, gs_meter_files *input, gs_time_span kept,
                             gs_gathering *gathering) {
    gs_pool *first_try = gs_pool_create(pool);
    GS_TRY(gather(job, first_try, input, kept, gathering));
    gs_clocks *clocks = gathering->batch->known.clocks;
    gs_max_i64(job->comm, (int64_t *)clocks, sizeof *clocks / sizeof(int64_t));
    if (input->csv->options->time_zone || !gs_clocks_are_mixed(clocks))
        return GS_OK;
    gs_say(job, "%s: its times are on several clocks, so all are put on UTC; %s", input->name,
           "for local days, give --time-zone");
    gs_pool_destroy(first_try);
    input->csv->to_utc = true;
    return gather(job, pool, input, kept, gathering);
}
