// A meter that its area's fit would rather subtract than add is a stray. Its use is then part of
// the unexplained loss of some other area. Every area is screened against every stray by a matrix
// product. It takes the best few as guests into a fit, where they compete with its own meters, and
// makes each an offer: the Bayes factor that it belongs there. A stray goes to the area that holds
// most of its posterior, and both areas are fitted again.
#include "mpi/balance/wrong_records.h"

#include "mpi/balance/area_work.h"
#include "src/base/numeric.h"
#include "src/nn/product.h"

#include <string.h>

enum { MOST_GUESTS = 4, SCREENED_TOGETHER = 96, STRAY_BYTES_AT_ONCE = 8 << 20 };

// A meter with lower log-odds of being filed wrongly is not followed up.
static const float least_log_odds = -7;

typedef struct {
    uint64_t key;
    float log_odds;
    float values[]; // its readings, and then its signature
} stray;

typedef struct {
    uint64_t key; // a stray's; 0 for none
    float match;
} guest;

typedef struct {
    uint64_t key, area; // the stray's, and the one that offers
    double log_factor;
} offer;

typedef struct {
    uint64_t key, area; // the stray's, and its likely one or 0
    float log_odds;
} verdict;

typedef struct {
    uint64_t key;
    gs_meter_finding finding;
} moved_finding;

struct gs_wrong_records {
    gs_pool *pool;
    gs_area_set *set;
    const gs_priors *priors;
    gs_directory strays, offers, verdicts, moved;
    int64_t *probe_row; // of each area, in the set's store
    guest (*guests)[MOST_GUESTS];
    int64_t all_areas;
};

static const stray *stray_at(const gs_wrong_records *records, const void *strays, int64_t i) {
    return (const stray *)((const char *)strays + i * records->strays.record_size);
}

gs_wrong_records *gs_wrong_records_create(gs_pool *pool, gs_area_set *set,
                                          const gs_priors *priors) {
    gs_wrong_records *records = GS_NEW(pool, gs_wrong_records, 1);
    *records = (gs_wrong_records){
        .pool = pool,
        .set = set,
        .priors = priors,
        .strays = {pool, sizeof(stray) + 2 * set->calendar.steps * sizeof(float)},
        .offers = {pool, sizeof(offer)},
        .verdicts = {pool, sizeof(verdict)},
        .moved = {pool, sizeof(moved_finding)},
        .probe_row = GS_NEW(pool, int64_t, set->area_count),
        .guests = gs_alloc(pool, set->area_count, sizeof *records->guests)};
    return records;
}

void gs_wrong_records_note(gs_wrong_records *records, const gs_area_entry *entry,
                           const gs_area *area, const float *probes) {
    const gs_area_set *set = records->set;
    const int64_t steps = set->calendar.steps;
    records->probe_row[entry - set->areas] = gs_row_store_add(set->store, probes);
    for (int i = 1; i < GS_PROBES; i++)
        gs_row_store_add(set->store, probes + i * steps);
    for (int64_t i = 0; i < entry->meter_count; i++) {
        if (!(entry->meters[i].finding.misfiled_log_odds > least_log_odds))
            continue;
        stray *added = gs_directory_add(&records->strays, entry->meters[i].key);
        added->log_odds = entry->meters[i].finding.misfiled_log_odds;
        memcpy(added->values, area->readings[i], steps * sizeof(float));
        gs_meter_signature(area, i, added->values + steps);
    }
}

static bool is_recorded_in(const gs_area_entry *entry, uint64_t key) {
    for (int64_t i = 0; i < entry->meter_count; i++)
        if (entry->meters[i].key == key)
            return true;
    return false;
}

// Keeps the best matches in order. Ties go to the larger key, so the order of arrival has no say.
static void invite(guest *guests, guest new) {
    for (int i = 0; i < MOST_GUESTS; i++) {
        if (new.match > guests[i].match ||
            (new.match == guests[i].match &&new.key > guests[i].key)) {
            const guest displaced = guests[i];
            guests[i] = new;
            new = displaced;
        }
    }
}

static void screen_areas(gs_wrong_records *records, const void *strays, int64_t count,
                         float least_match) {
    GS_SCRATCH(scratch);
    const gs_area_set *set = records->set;
    const int64_t steps = set->calendar.steps, width = GS_PROBES * SCREENED_TOGETHER;
    float *probes = GS_NEW(scratch, float, width *steps);
    float *matches = GS_NEW(scratch, float, count *width);
    const gs_simd simd = gs_simd_level();
    for (int64_t first = 0; first < set->area_count && count; first += SCREENED_TOGETHER) {
        const int64_t areas = gs_min(SCREENED_TOGETHER, set->area_count - first);
        for (int64_t a = 0; a < areas; a++)
            gs_row_store_read(set->store, records->probe_row[first + a], GS_PROBES,
                              probes + a * GS_PROBES * steps);
        gs_multiply(
            simd, &(gs_product){.rows = areas * GS_PROBES,
                                .columns = count,
                                .depth = steps,
                                .a = probes,
                                .a_row = {steps},
                                .a_depth = {1},
                                .b = stray_at(records, strays, 0)->values + steps,
                                .b_stride = (int64_t)(records->strays.record_size / sizeof(float)),
                                .b_transposed = true,
                                .c = matches,
                                .c_stride = count});
        for (int64_t a = 0; a < areas; a++) {
            const float *before = matches + a * GS_PROBES * count, *after = before + count;
            for (int64_t i = 0; i < count; i++) {
                const float match = before[i] > after[i] ? before[i] : after[i];
                const uint64_t key = match > least_match ? stray_at(records, strays, i)->key : 0;
                if (key && !is_recorded_in(&set->areas[first + a], key))
                    invite(records->guests[first + a], (guest){key, match});
            }
        }
    }
}

// All ranks see the strays a part at a time. A part is a range of keys, whatever the rank count.
static void screen(gs_comm *comm, gs_wrong_records *records, int64_t total) {
    const gs_directory *strays = &records->strays;
    const int64_t parts = gs_ceil_div(total * (int64_t)strays->record_size, STRAY_BYTES_AT_ONCE);
    // The best of so many chance matches is about this good.
    const float least_match = fmaxf(2.5f, sqrtf(2 * logf((float)total)) + 0.2f);
    for (int64_t part = 0, first = 0, end = 0; part < parts; part++, first = end) {
        GS_SCRATCH(scratch);
        while (end < strays->count &&
               gs_below(stray_at(records, strays->records, end)->key, parts) == part)
            end++;
        int64_t count;
        const void *all = gs_gather_all(scratch, comm, stray_at(records, strays->records, first),
                                        end - first, strays->record_size, &count);
        screen_areas(records, all, count, least_match);
    }
}

static void make_offers(gs_wrong_records *records, const gs_area_entry *entry, const void *guests,
                        int64_t count) {
    GS_SCRATCH(scratch);
    gs_area area = gs_area_set_load(scratch, records->set, entry, count);
    float prior[MOST_GUESTS];
    for (int64_t i = 0; i < count; i++) {
        const stray *visitor = stray_at(records, guests, i);
        area.readings[area.meters + i] = visitor->values;
        prior[i] = fminf(0, visitor->log_odds - (float)log(GS_UNPLACED_SHARE)) -
                   logf((float)records->all_areas);
    }
    area.guests = count;
    area.guest_log_odds = prior;
    gs_balance result = {.meters = GS_NEW(scratch, gs_meter_finding, area.meters + count)};
    gs_balance_area(&area, records->priors, GS_FIT_QUICKLY, &result);
    for (int64_t i = 0; i < count; i++) {
        const float log_factor = result.meters[area.meters + i].misfiled_log_odds - prior[i];
        const uint64_t key = stray_at(records, guests, i)->key;
        if (log_factor > 0)
            *(offer *)gs_directory_add(&records->offers, key) =
                (offer){key, entry->key, log_factor};
    }
}

static int64_t count_guests(const guest *guests) {
    int64_t count = 0;
    while (count < MOST_GUESTS && guests[count].key)
        count++;
    return count;
}

static void try_guests(gs_comm *comm, gs_wrong_records *records) {
    const gs_area_set *set = records->set;
    const int64_t together =
        gs_max(1, STRAY_BYTES_AT_ONCE / (MOST_GUESTS * (int64_t)records->strays.record_size));
    const int64_t most = gs_largest(comm, set->area_count);
    for (int64_t first = 0; first < most; first += together) {
        GS_SCRATCH(scratch);
        const int64_t end = gs_min(first + together, set->area_count);
        uint64_t *keys = GS_NEW(scratch, uint64_t, together * MOST_GUESTS);
        int64_t count = 0;
        for (int64_t a = first; a < end; a++)
            for (int64_t i = 0; i < count_guests(records->guests[a]); i++)
                keys[count++] = records->guests[a][i].key;
        void *guests = gs_alloc(scratch, count, records->strays.record_size);
        gs_directory_look_up(comm, &records->strays, keys, count, guests);
        for (int64_t a = first, next = 0; a < end; a++) {
            count = count_guests(records->guests[a]);
            if (count)
                make_offers(records, &set->areas[a], stray_at(records, guests, next), count);
            next += count;
        }
    }
    gs_directory_settle(comm, &records->offers);
}

static verdict judge(const gs_wrong_records *records, const stray *meter) {
    const offer *first = gs_directory_find(&records->offers, meter->key), *best = first;
    const offer *end = (const offer *)records->offers.records + records->offers.count;
    const double share = (1 / GS_UNPLACED_SHARE - 1) / (double)gs_max(1, records->all_areas - 1);
    double factor = 1;
    for (const offer *at = first; at && at < end && at->key == meter->key; at++) {
        factor += share * exp(at->log_factor);
        best = at->log_factor > best->log_factor ? at : best;
    }
    const bool placed = best && share * exp(best->log_factor) > factor / 2;
    return (verdict){meter->key, placed ? best->area : 0, meter->log_odds + (float)log(factor)};
}

// Sends the readings of each stray that has been placed to its new area.
static void move_strays(gs_comm *comm, gs_wrong_records *records) {
    GS_SCRATCH(scratch);
    gs_area_set *set = records->set;
    const size_t row_bytes = set->calendar.steps * sizeof(float);
    gs_arrival *sent = GS_NEW(scratch, gs_arrival, records->strays.count);
    char *rows = gs_alloc(scratch, records->strays.count, row_bytes);
    int64_t count = 0;
    for (int64_t i = 0; i < records->strays.count; i++) {
        const stray *meter = stray_at(records, records->strays.records, i);
        const verdict found = judge(records, meter);
        *(verdict *)gs_directory_add(&records->verdicts, meter->key) = found;
        if (found.area && found.log_odds > 0) {
            memcpy(rows + count * row_bytes, meter->values, row_bytes);
            sent[count++] = (gs_arrival){found.area, meter->key};
        }
    }
    gs_directory_settle(comm, &records->verdicts);
    const gs_route route = gs_route_by_hash(scratch, comm, sent, sizeof *sent, count);
    const gs_arrival *arrived = gs_route_deliver(scratch, &route, sent, sizeof *sent);
    const float *values = gs_route_deliver(scratch, &route, rows, row_bytes);
    gs_directory arrivals = {set->pool, sizeof(gs_arrival)};
    for (int64_t i = 0; i < route.received; i++)
        *(gs_arrival *)gs_directory_add(&arrivals, arrived[i].area) =
            (gs_arrival){arrived[i].area, arrived[i].key,
                         gs_row_store_add(set->store, values + i * set->calendar.steps)};
    gs_directory_settle(comm, &arrivals);
    for (int64_t i = 0; i < arrivals.count; i++) {
        const gs_arrival *arrival = (const gs_arrival *)arrivals.records + i;
        gs_area_entry *entry = gs_area_set_find(set, arrival->area);
        entry->arrivals = entry->arrival_count++ ? entry->arrivals : arrival;
    }
}

// Looks up a record for each of this rank's meters that passes a test, and says which those are.
static void *look_up_meters(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                            bool (*test)(const gs_area_meter *), const gs_directory *directory,
                            gs_area_meter ***meters, int64_t *count) {
    *count = 0;
    for (int64_t i = 0; i < set->meter_count; i++)
        *count += test(&set->meters[i]);
    uint64_t *keys = GS_NEW(pool, uint64_t, *count);
    *meters = GS_NEW(pool, gs_area_meter *, *count);
    for (int64_t i = 0, next = 0; i < set->meter_count; i++) {
        if (test(&set->meters[i])) {
            keys[next] = set->meters[i].key;
            (*meters)[next++] = &set->meters[i];
        }
    }
    void *found = gs_alloc(pool, *count, directory->record_size);
    gs_directory_look_up(comm, directory, keys, *count, found);
    return found;
}

static bool is_stray(const gs_area_meter *meter) {
    return meter->finding.misfiled_log_odds > least_log_odds;
}

static bool has_moved(const gs_area_meter *meter) {
    return meter->likely_area;
}

static void mark_strays(gs_comm *comm, const gs_wrong_records *records) {
    GS_SCRATCH(scratch);
    gs_area_meter **meters;
    int64_t count;
    const verdict *verdicts =
        look_up_meters(scratch, comm, records->set, is_stray, &records->verdicts, &meters, &count);
    for (int64_t i = 0; i < count; i++) {
        if (!verdicts[i].area || verdicts[i].log_odds <= 0)
            continue;
        gs_area_meter *meter = meters[i];
        meter->is_away = true;
        meter->likely_area = verdicts[i].area;
        meter->finding.misfiled_log_odds = verdicts[i].log_odds;
    }
}

static void fit_if_changed(void *self, gs_area_entry *entry, gs_pool *scratch) {
    gs_wrong_records *records = self;
    bool changed = entry->arrival_count;
    for (int64_t i = 0; i < entry->meter_count; i++)
        changed |= entry->meters[i].is_away;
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
    gs_area_meter **meters;
    int64_t count;
    moved_finding *moved =
        look_up_meters(scratch, comm, records->set, has_moved, &records->moved, &meters, &count);
    for (int64_t i = 0; i < count; i++) {
        moved[i].finding.misfiled_log_odds = meters[i]->finding.misfiled_log_odds;
        moved[i].finding.read_kwh = meters[i]->finding.read_kwh;
        meters[i]->finding = moved[i].finding;
    }
}

gs_status gs_wrong_records_mend(gs_job *job, gs_wrong_records *records) {
    gs_comm *comm = job->comm;
    gs_directory_settle(comm, &records->strays);
    const int64_t strays = gs_total(comm, records->strays.count);
    records->all_areas = gs_total(comm, records->set->area_count);
    if (!strays)
        return GS_OK;
    screen(comm, records, strays);
    try_guests(comm, records);
    move_strays(comm, records);
    mark_strays(comm, records);
    GS_TRY(gs_job_agree(job, gs_row_store_check(records->set->store, &job->error)));
    GS_TRY(gs_visit_areas(job, records->set, "mending records", fit_if_changed, records));
    send_findings_home(comm, records);
    return GS_OK;
}
