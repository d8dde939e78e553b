// Finds where wrongly filed meters belong.
//
// A "stray" is a meter that may be filed wrongly: its area's fit would rather subtract its use than
// add it. That use is then part of the unexplained loss of another area.
//
// 1. A matrix product matches every stray against the unexplained loss of every area.
// 2. Each area takes its best few matches into a trial fit, as "guests" that compete with its own
//    meters. That gives an "offer": the Bayes factor that the guest belongs there.
// 3. A stray moves to the area that holds most of its posterior, and both areas are fitted again.
//
// A stray's readings stay in the store of its recorded area's rank, and are fetched a batch at a
// time, so that memory does not grow with the readings.
#include "mpi/balance/wrong_records.h"

#include "mpi/balance/area_work.h"
#include "src/base/numeric.h"
#include "src/nn/product.h"

#include <stdlib.h>

enum { MOST_GUESTS = 4, SCREENED_TOGETHER = 96, BATCH_BYTES = 4 << 20 };

// A meter with lower log-odds of being filed wrongly is not followed up.
static const float least_log_odds = -7;

typedef struct {
    uint64_t key, area;         // the area as recorded
    int64_t row, signature_row; // in the store of that area's rank
    int64_t place;              // among that rank's meters
    float log_odds;
} stray;

typedef struct {
    stray meter; // its key is 0 for none
    float match;
} guest;

typedef struct {
    uint64_t key, area; // the stray's, and the one that offers
    double log_factor;
} offer;

typedef struct {
    uint64_t area; // the new one
    stray meter;
} move;

typedef struct {
    uint64_t key;
    gs_meter_finding finding;
} moved_finding;

struct gs_wrong_records {
    gs_pool *pool;
    gs_area_set *set;
    const gs_priors *priors;
    stray *strays; // of this rank's areas
    int64_t stray_count, capacity;
    gs_directory offers, moved;
    int64_t *probe_row; // of each area, in the set's store
    guest (*guests)[MOST_GUESTS];
    int64_t all_areas;
};

gs_wrong_records *gs_wrong_records_create(gs_pool *pool, gs_area_set *set,
                                          const gs_priors *priors) {
    gs_wrong_records *records = GS_NEW(pool, gs_wrong_records, 1);
    *records =
        (gs_wrong_records){.pool = pool,
                           .set = set,
                           .priors = priors,
                           .strays = gs_alloc(pool, 0, sizeof(stray)),
                           .offers = {pool, sizeof(offer)},
                           .moved = {pool, sizeof(moved_finding)},
                           .probe_row = GS_NEW(pool, int64_t, set->area_count),
                           .guests = gs_alloc(pool, set->area_count, sizeof *records->guests)};
    return records;
}

void gs_wrong_records_note(gs_wrong_records *records, const gs_area_entry *entry,
                           const gs_area *area, const float *probes) {
    GS_SCRATCH(scratch);
    const gs_area_set *set = records->set;
    const int64_t steps = set->calendar.steps;
    records->probe_row[entry - set->areas] = gs_row_store_add(set->store, probes);
    for (int i = 1; i < GS_PROBES; i++)
        gs_row_store_add(set->store, probes + i * steps);
    float *signature = gs_alloc_unset(scratch, steps, sizeof *signature);
    for (int64_t i = 0; i < entry->meter_count; i++) {
        const gs_area_meter *meter = &entry->meters[i];
        if (!(meter->finding.misfiled_log_odds > least_log_odds))
            continue;
        gs_meter_signature(area, i, signature);
        records->strays = gs_reserve(records->pool, records->strays, &records->capacity,
                                     records->stray_count + 1, sizeof(stray));
        records->strays[records->stray_count++] =
            (stray){meter->key,          entry->key,
                    meter->row,          gs_row_store_add(set->store, signature),
                    meter - set->meters, meter->finding.misfiled_log_odds};
    }
}

static size_t row_bytes(const gs_area_set *set) {
    return (size_t)set->calendar.steps * sizeof(float);
}

static int64_t rows_in_a_batch(const gs_area_set *set) {
    return gs_max(1, BATCH_BYTES / (int64_t)row_bytes(set));
}

// Collective. Returns [count][steps].
static float *fetch_readings(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                             const stray *strays, int64_t count) {
    GS_SCRATCH(scratch);
    int *owners = GS_NEW(scratch, int, count);
    for (int64_t i = 0; i < count; i++)
        owners[i] = gs_owner(comm, strays[i].area);
    const gs_route route = gs_route_plan(scratch, comm, owners, count);
    const stray *asked = gs_route_deliver(scratch, &route, strays, sizeof *strays);
    float *answers = gs_alloc_unset(scratch, route.received, row_bytes(set));
    for (int64_t i = 0; i < route.received; i++)
        gs_row_store_read(set->store, asked[i].row, 1, answers + i * set->calendar.steps);
    float *readings = gs_alloc_unset(pool, count, row_bytes(set));
    gs_route_answer(&route, answers, row_bytes(set), readings);
    return readings;
}

// Keeps the best matches in order. Ties go to the larger key, so the order of arrival has no say.
static void invite(guest *guests, guest next) {
    for (int i = 0; i < MOST_GUESTS; i++) {
        if (next.match > guests[i].match ||
            (next.match == guests[i].match && next.meter.key > guests[i].meter.key)) {
            const guest displaced = guests[i];
            guests[i] = next;
            next = displaced;
        }
    }
}

typedef struct {
    stray meter;
    float signature[];
} signed_stray;

// Some strays of all ranks.
typedef struct {
    char *items; // of signed_stray
    size_t item_size;
    int64_t count;
} stray_batch;

static signed_stray *batch_item(const stray_batch *batch, int64_t i) {
    return (signed_stray *)(batch->items + (size_t)i * batch->item_size);
}

static int by_key_and_area(const void *left, const void *right) {
    const stray *a = left, *b = right;
    return a->key != b->key ? GS_ORDER(a->key, b->key) : GS_ORDER(a->area, b->area);
}

static stray_batch gather_batch(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                                const stray *strays, int64_t count) {
    GS_SCRATCH(scratch);
    const size_t size = sizeof(stray) * (size_t)(1 + gs_ceil_div(row_bytes(set), sizeof(stray)));
    const stray_batch own = {gs_alloc(scratch, count, size), size, count};
    for (int64_t i = 0; i < count; i++) {
        batch_item(&own, i)->meter = strays[i];
        gs_row_store_read(set->store, strays[i].signature_row, 1, batch_item(&own, i)->signature);
    }
    stray_batch all = {.item_size = size};
    all.items = gs_gather_all(pool, comm, own.items, count, size, &all.count);
    qsort(all.items, (size_t)all.count, size, by_key_and_area);
    return all;
}

static void screen_areas(gs_wrong_records *records, const stray_batch *batch, float least_match) {
    GS_SCRATCH(scratch);
    const gs_area_set *set = records->set;
    const int64_t steps = set->calendar.steps, count = batch->count;
    float *probes = gs_alloc(scratch, GS_PROBES * SCREENED_TOGETHER, row_bytes(set));
    float *matches = gs_alloc(scratch, count, sizeof(float[GS_PROBES][SCREENED_TOGETHER]));
    const gs_simd simd = gs_simd_level();
    for (int64_t first = 0; first < set->area_count && count; first += SCREENED_TOGETHER) {
        const int64_t areas = gs_min(SCREENED_TOGETHER, set->area_count - first);
        for (int64_t a = 0; a < areas; a++)
            gs_row_store_read(set->store, records->probe_row[first + a], GS_PROBES,
                              probes + a * GS_PROBES * steps);
        gs_multiply(simd, &(gs_product){.rows = areas * GS_PROBES,
                                        .columns = count,
                                        .depth = steps,
                                        .a = probes,
                                        .a_row = {steps},
                                        .a_depth = {1},
                                        .b = batch_item(batch, 0)->signature,
                                        .b_stride = (int64_t)(batch->item_size / sizeof(float)),
                                        .b_transposed = true,
                                        .c = matches,
                                        .c_stride = count});
        for (int64_t a = 0; a < areas; a++) {
            const float *before = matches + a * GS_PROBES * count, *after = before + count;
            for (int64_t i = 0; i < count; i++) {
                const float match = before[i] > after[i] ? before[i] : after[i];
                const stray *meter = &batch_item(batch, i)->meter;
                if (match > least_match && meter->area != set->areas[first + a].key)
                    invite(records->guests[first + a], (guest){*meter, match});
            }
        }
    }
}

// A batch is a range of keys, whatever the rank count.
static void screen(gs_comm *comm, gs_wrong_records *records, int64_t total) {
    const stray *strays = records->strays;
    const int64_t batches = gs_ceil_div(total, rows_in_a_batch(records->set));
    // The best of so many chance matches is about this good.
    const float least_match = fmaxf(2.5f, sqrtf(2 * logf((float)total)) + 0.2f);
    qsort(records->strays, (size_t)records->stray_count, sizeof *strays, by_key_and_area);
    for (int64_t number = 0, first = 0, end = 0; number < batches; number++, first = end) {
        GS_SCRATCH(scratch);
        while (end < records->stray_count && gs_below(strays[end].key, batches) == number)
            end++;
        const stray_batch batch =
            gather_batch(scratch, comm, records->set, strays + first, end - first);
        screen_areas(records, &batch, least_match);
    }
}

static void make_offers(gs_wrong_records *records, const gs_area_entry *entry, const stray *guests,
                        const float *readings, int64_t count) {
    GS_SCRATCH(scratch);
    gs_area area = gs_area_set_load(scratch, records->set, entry, count);
    float prior[MOST_GUESTS];
    for (int64_t i = 0; i < count; i++) {
        area.readings[area.meters + i] = readings + i * area.calendar.steps;
        prior[i] = fminf(0, guests[i].log_odds - (float)log(GS_UNPLACED_SHARE)) -
                   logf((float)records->all_areas);
    }
    area.guests = count;
    area.guest_log_odds = prior;
    gs_balance result = {.meters = GS_NEW(scratch, gs_meter_finding, area.meters + count)};
    gs_balance_area(&area, records->priors, GS_FIT_QUICKLY, &result);
    for (int64_t i = 0; i < count; i++) {
        const float log_factor = result.meters[area.meters + i].misfiled_log_odds - prior[i];
        if (log_factor > 0)
            *(offer *)gs_directory_add(&records->offers, guests[i].key) =
                (offer){guests[i].key, entry->key, log_factor};
    }
}

static int64_t count_guests(const guest *guests) {
    int64_t count = 0;
    while (count < MOST_GUESTS && guests[count].meter.key)
        count++;
    return count;
}

static void try_guests(gs_comm *comm, gs_wrong_records *records) {
    const gs_area_set *set = records->set;
    const int64_t together = gs_ceil_div(rows_in_a_batch(set), MOST_GUESTS);
    const int64_t most = gs_largest(comm, set->area_count);
    for (int64_t first = 0; first < most; first += together) {
        GS_SCRATCH(scratch);
        const int64_t end = gs_min(first + together, set->area_count);
        stray *guests = gs_alloc_unset(scratch, together * MOST_GUESTS, sizeof *guests);
        int64_t count = 0;
        for (int64_t a = first; a < end; a++)
            for (int64_t i = 0; i < count_guests(records->guests[a]); i++)
                guests[count++] = records->guests[a][i].meter;
        const float *readings = fetch_readings(scratch, comm, set, guests, count);
        for (int64_t a = first, next = 0; a < end; a++, next += count) {
            count = count_guests(records->guests[a]);
            if (count)
                make_offers(records, &set->areas[a], guests + next,
                            readings + next * set->calendar.steps, count);
        }
    }
    gs_directory_settle(comm, &records->offers);
}

// Marks a stray as away if it more probably belongs elsewhere than not, and most probably in one
// area. Returns whether it does.
static bool weigh_offers(const gs_wrong_records *records, const stray *meter, const offer *offers,
                         int64_t count) {
    const double share = (1 / GS_UNPLACED_SHARE - 1) / (double)gs_max(1, records->all_areas - 1);
    const offer *best = offers;
    double factor = 1;
    for (int64_t i = 0; i < count; i++) {
        factor += share * exp(offers[i].log_factor);
        best = offers[i].log_factor > best->log_factor ? &offers[i] : best;
    }
    const float log_odds = meter->log_odds + (float)log(factor);
    if (!count || !(share * exp(best->log_factor) > factor / 2) || log_odds <= 0)
        return false;
    gs_area_meter *recorded = &records->set->meters[meter->place];
    recorded->likely_area = best->area;
    recorded->finding.misfiled_log_odds = log_odds;
    return true;
}

static uint64_t *keys_of_strays(gs_pool *pool, const gs_wrong_records *records) {
    uint64_t *keys = GS_NEW(pool, uint64_t, records->stray_count);
    for (int64_t i = 0; i < records->stray_count; i++)
        keys[i] = records->strays[i].key;
    return keys;
}

// Leaves only the strays that move. Returns a directory of those moves, by their new areas.
static gs_directory place_strays(gs_comm *comm, gs_wrong_records *records) {
    GS_SCRATCH(scratch);
    int64_t *counts = GS_NEW(scratch, int64_t, records->stray_count), kept = 0;
    const offer *offers =
        gs_directory_look_up_all(scratch, comm, &records->offers, keys_of_strays(scratch, records),
                                 records->stray_count, counts);
    gs_directory moves = {records->pool, sizeof(move)};
    for (int64_t i = 0; i < records->stray_count; offers += counts[i++]) {
        const stray meter = records->strays[i];
        if (!weigh_offers(records, &meter, offers, counts[i]))
            continue;
        records->strays[kept++] = meter;
        const uint64_t area = records->set->meters[meter.place].likely_area;
        ((move *)gs_directory_add(&moves, area))->meter = meter;
    }
    records->stray_count = kept;
    gs_directory_settle(comm, &moves);
    return moves;
}

// Copies the readings of the meters that move to this rank's areas into its store.
static void take_in_arrivals(gs_comm *comm, gs_area_set *set, const gs_directory *directory) {
    const move *moves = directory->records;
    gs_arrival *arrivals = GS_NEW(set->pool, gs_arrival, directory->count);
    const int64_t most = gs_largest(comm, directory->count), together = rows_in_a_batch(set);
    for (int64_t first = 0; first < most; first += together) {
        GS_SCRATCH(scratch);
        const int64_t count = gs_clamp(directory->count - first, 0, together);
        stray *meters = GS_NEW(scratch, stray, count);
        for (int64_t i = 0; i < count; i++)
            meters[i] = moves[first + i].meter;
        const float *readings = fetch_readings(scratch, comm, set, meters, count);
        for (int64_t i = 0; i < count; i++) {
            arrivals[first + i] = (gs_arrival){
                meters[i].key, gs_row_store_add(set->store, readings + i * set->calendar.steps)};
            gs_area_entry *entry = gs_area_set_find(set, moves[first + i].area);
            entry->arrivals = entry->arrival_count++ ? entry->arrivals : &arrivals[first + i];
        }
    }
}

static void fit_if_changed(void *self, gs_area_entry *entry, gs_pool *scratch) {
    gs_wrong_records *records = self;
    bool changed = entry->arrival_count;
    for (int64_t i = 0; i < entry->meter_count; i++)
        changed |= entry->meters[i].likely_area != 0;
    if (!changed)
        return;
    const gs_area area = gs_area_set_load(scratch, records->set, entry, 0);
    gs_balance result = {0};
    gs_fit_entry(scratch, &area, records->priors, entry, &result);
    for (int64_t i = 0; i < entry->arrival_count; i++)
        ((moved_finding *)gs_directory_add(&records->moved, entry->arrivals[i].key))->finding =
            result.meters[area.meters - entry->arrival_count + i];
}

// Whether a meter steals is for its true area to say.
static void send_findings_home(gs_comm *comm, gs_wrong_records *records) {
    GS_SCRATCH(scratch);
    gs_directory_settle(comm, &records->moved);
    moved_finding *moved = GS_NEW(scratch, moved_finding, records->stray_count);
    gs_directory_look_up(comm, &records->moved, keys_of_strays(scratch, records),
                         records->stray_count, moved);
    for (int64_t i = 0; i < records->stray_count; i++) {
        gs_meter_finding *finding = &records->set->meters[records->strays[i].place].finding;
        moved[i].finding.misfiled_log_odds = finding->misfiled_log_odds;
        moved[i].finding.read_kwh = finding->read_kwh;
        *finding = moved[i].finding;
    }
}

gs_status gs_wrong_records_mend(gs_job *job, gs_wrong_records *records) {
    gs_comm *comm = job->comm;
    const int64_t strays = gs_total(comm, records->stray_count);
    records->all_areas = gs_total(comm, records->set->area_count);
    if (!strays)
        return GS_OK;
    screen(comm, records, strays);
    try_guests(comm, records);
    const gs_directory moves = place_strays(comm, records);
    take_in_arrivals(comm, records->set, &moves);
    GS_TRY(gs_job_agree(job, gs_row_store_check(records->set->store, &job->error)));
    GS_TRY(gs_visit_areas(job, records->set, "mending records", fit_if_changed, records));
    send_findings_home(comm, records);
    return GS_OK;
}
