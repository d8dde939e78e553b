#include "mpi/input/gathering.h"

#include "mpi/comm/directory.h"
#include "src/base/numeric.h"

// Where the meter with each of a reader's numbers is shelved. Asking once for each meter spares
// the owner a search for each reading.
typedef struct {
    gs_pool *pool;
    int *ranks;
    uint32_t *positions;
    int64_t rank_capacity, position_capacity;
} addresses;

static void shelve_meters(gs_comm *comm, const gs_gathering *to, addresses *book) {
    GS_SCRATCH(scratch);
    const gs_known_cells *known = &to->batch->known;
    const int64_t first = known->first_new, count = known->new_count;
    const gs_route route =
        gs_route_by_hash(scratch, comm, known->new_meters, sizeof(gs_meter), count);
    const gs_meter *meters = gs_route_deliver(scratch, &route, known->new_meters, sizeof *meters);
    uint32_t *positions = GS_NEW(scratch, uint32_t, route.received);
    for (int64_t i = 0; i < route.received; i++)
        positions[i] = gs_buckets_add_meter(to->shelf, &meters[i]);
    book->positions = gs_reserve(book->pool, book->positions, &book->position_capacity,
                                 first + count, sizeof *positions);
    gs_route_answer(&route, positions, sizeof *positions, book->positions + first);
    book->ranks =
        gs_reserve(book->pool, book->ranks, &book->rank_capacity, first + count, sizeof(int));
    for (int64_t i = 0; i < count; i++)
        book->ranks[first + i] = gs_owner(comm, known->new_meters[i].key);
}

static void shelve_readings(gs_comm *comm, gs_gathering *to, const addresses *book) {
    GS_SCRATCH(scratch);
    const gs_reading *readings = to->batch->readings;
    uint32_t *meters = to->batch->meters;
    int64_t count = to->batch->count;
    int *ranks = comm->size > 1 ? GS_NEW(scratch, int, count) : NULL;
    for (int64_t i = 0; ranks && i < count; i++)
        ranks[i] = book->ranks[meters[i]];
    for (int64_t i = 0; i < count; i++)
        meters[i] = book->positions[meters[i]];
    if (ranks) {
        const gs_route route = gs_route_plan(scratch, comm, ranks, count);
        meters = gs_route_deliver(scratch, &route, meters, sizeof *meters);
        readings = gs_route_deliver(scratch, &route, readings, sizeof *readings);
        count = route.received;
    }
    gs_buckets_add_readings(to->shelf, meters, readings, count);
    to->readings += count;
}

static gs_status gather(gs_job *job, gs_pool *pool, const gs_meter_files *input, gs_gathering *to) {
    GS_SCRATCH(scratch);
    addresses book = {scratch, GS_NEW(scratch, int, 0), GS_NEW(scratch, uint32_t, 0)};
    *to = (gs_gathering){gs_buckets_create(pool, input->files[0].layout.cumulative),
                         gs_batch_create(pool, input)};
    for (bool more = true; more;) {
        const gs_status status = gs_batch_read(to->batch, &job->error);
        int64_t any[] = {status != GS_OK, !to->batch->last, to->batch->known.new_count};
        gs_max_i64(job->comm, any, GS_COUNT(any));
        if (any[0])
            return gs_job_agree(job, status);
        more = any[1];
        if (any[2])
            shelve_meters(job->comm, to, &book);
        shelve_readings(job->comm, to, &book);
    }
    return GS_OK;
}

// Times on several clocks have no local day in common, so they are read again as UTC.
gs_status gs_gather_readings(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                             gs_gathering *gathering) {
    gs_pool *first_try = gs_pool_create(pool);
    GS_TRY(gather(job, first_try, input, gathering));
    gs_clocks *clocks = gathering->batch->known.clocks;
    gs_max_i64(job->comm, (int64_t *)clocks, sizeof *clocks / sizeof(int64_t));
    if (input->csv->options->time_zone || !gs_clocks_are_mixed(clocks))
        return GS_OK;
    gs_say(job, "%s: its times are on several clocks, so all are put on UTC; %s", input->name,
           "for local days, give --time-zone");
    gs_pool_destroy(first_try);
    input->csv->to_utc = true;
    gs_csv_restart(input->csv, 0);
    return gather(job, pool, input, gathering);
}

static bool row_holds(const gs_batch *row, const gs_wanted_reading *wanted) {
    for (const gs_reading *found = row->readings; found < row->readings + row->count; found++) {
        if (found->time != wanted->reading.time)
            continue;
        // The shelf may have rounded the value.
        const double value = wanted->reading.value;
        gs_meter meter;
        if (!wanted->key || ((found->value == value || (float)found->value == value) &&
                             gs_row_meter(row->known.input, &meter, &(gs_error){{0}}) == GS_OK &&
                             meter.key == wanted->key))
            return true;
    }
    return false;
}

const char *gs_locate_reading(gs_job *job, const gs_gathering *gathering,
                              const gs_wanted_reading *wanted) {
    gs_batch *row = gathering->batch;
    gs_csv *csv = row->known.input->csv;
    int64_t origin = INT64_MAX;
    gs_csv_restart(csv, 0);
    while (origin == INT64_MAX && gs_batch_read_row(row, &job->error) == GS_OK && !row->last)
        origin = row_holds(row, wanted) ? (int64_t)gs_csv_origin(csv) : origin;
    gs_min_i64(job->comm, &origin, 1);
    return origin == INT64_MAX ? row->known.input->name
                               : gs_csv_locate(csv->pool, csv, (uint64_t)origin);
}
