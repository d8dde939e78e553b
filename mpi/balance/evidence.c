#include "mpi/balance/evidence.h"

#include "mpi/balance/area_work.h"
#include "mpi/balance/balances.h"
#include "src/balance/words.h"
#include "src/base/numeric.h"
#include "src/features/arrays.h"

#include <stdlib.h>

// An area is fitted for at most so many cut-offs, and a large one for fewer.
enum { MOST_CUTOFFS = 64, LEAST_CUTOFFS = 6, METER_CUTOFFS = 20000 };

const gs_balance_feature gs_balance_features[GS_BALANCE_FEATURES] = {
    {"balance_log_odds", "", "log-odds that it explains its transformer's present loss"},
    {"balance_ever_log_odds", "", "log-odds that it explains that loss at any time"},
    {"balance_hidden_share", "share", "use that it would hide, by its transformer's loss"},
    {"balance_hidden_kwh", "kWh", "energy a day that it is expected to hide"},
    {"balance_days", "", "days for which it would have hidden energy"},
    {"balance_misfiled", "", "log-odds that it hangs on another transformer"},
    {"balance_fall_kwh", "kWh", "its clearest fall in use, a day"},
    {"balance_rise_kwh", "kWh", "rise in its transformer's loss a day, at that fall"},
    {"balance_rise_over_fall", "share", "that rise in loss over that fall in use"},
    {"area_loss_rate", "share", "its transformer's loss"},
    {"area_unexplained_rate", "share", "its transformer's loss that is not technical"},
    {"area_unexplained_over_read", "share", "that loss over its own readings"},
};

// A request on the rank that owns its meter's area.
typedef struct {
    uint64_t area;
    int64_t steps; // that are over by the cut-off
    gs_balance_request request;
} area_request;

typedef struct {
    uint64_t key, area;
} meter_area;

typedef struct {
    const gs_area_set *set;
    gs_directory requests; // of area_request
    gs_directory *records;
} answering;

static uint64_t record_key(uint64_t meter, int64_t cutoff) {
    return gs_draw(meter, (uint64_t)cutoff);
}

static void find_features(const gs_columns *calendar, const gs_area_finding *area,
                          const gs_meter_finding *meter, float *features) {
    const int64_t end = meter->end < 0 ? calendar->steps : meter->end;
    const int64_t seconds =
        gs_step_time(calendar, end) - gs_step_time(calendar, gs_max(0, meter->onset));
    features[GS_BALANCE_LOG_ODDS] = meter->lasting_log_odds;
    features[GS_BALANCE_EVER_LOG_ODDS] = meter->log_odds;
    features[GS_BALANCE_HIDDEN_SHARE] = meter->hidden_share;
    features[GS_BALANCE_HIDDEN_KWH_A_DAY] =
        (float)gs_probability_of(meter->log_odds) * meter->hidden_kwh_a_day;
    features[GS_BALANCE_DAYS_OF_THEFT] = meter->hiding ? (float)seconds / GS_DAY : NAN;
    features[GS_BALANCE_MISFILED_LOG_ODDS] = meter->misfiled_log_odds;
    features[GS_BALANCE_FALL_KWH_A_DAY] = meter->fall_kwh_a_day;
    features[GS_BALANCE_LOSS_RISE_KWH_A_DAY] = meter->loss_rise_kwh_a_day;
    features[GS_BALANCE_RISE_OVER_FALL] =
        gs_ratio(meter->loss_rise_kwh_a_day, meter->fall_kwh_a_day);
    features[GS_BALANCE_LOSS_RATE] = (float)gs_loss_rate(area);
    features[GS_BALANCE_UNEXPLAINED_RATE] = gs_ratio(area->unexplained_kwh, area->supplied_kwh);
    features[GS_BALANCE_UNEXPLAINED_OVER_READ] = gs_ratio(area->unexplained_kwh, meter->read_kwh);
    for (int i = 0; i < GS_BALANCE_FEATURES; i++)
        features[i] = isfinite(features[i]) ? features[i] : NAN;
}

static void set_unknown(gs_balance_record *record) {
    record->finding = gs_no_finding();
    for (int i = 0; i < GS_BALANCE_FEATURES; i++)
        record->features[i] = NAN;
}

static gs_balance_record *add_record(gs_directory *records, const gs_area_meter *meter,
                                     int64_t cutoff) {
    gs_balance_record *record = gs_directory_add(records, record_key(meter->key, cutoff));
    record->area = meter->area;
    set_unknown(record);
    return record;
}

static gs_directory send_to_areas(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                                  const gs_directory *requests) {
    GS_SCRATCH(scratch);
    gs_directory areas = {scratch, sizeof(meter_area)}, sent = {pool, sizeof(area_request)};
    for (int64_t i = 0; requests && i < set->meter_count; i++)
        ((meter_area *)gs_directory_add(&areas, set->meters[i].key))->area = set->meters[i].area;
    gs_directory_settle(comm, &areas);
    for (int64_t i = 0; requests && i < requests->count; i++) {
        const gs_balance_request *request =
            (const void *)((const char *)requests->records + i * requests->record_size);
        const meter_area *meter = gs_directory_find(&areas, request->key);
        if (!meter || !meter->area || request->cutoff == GS_AT_THE_END)
            continue;
        const int64_t steps = gs_step_at(&set->calendar, request->cutoff);
        *(area_request *)gs_directory_add(&sent, meter->area) =
            (area_request){meter->area, gs_clamp(steps, 0, set->calendar.steps), *request};
    }
    gs_directory_settle(comm, &sent);
    return sent;
}

static int64_t place_of(const gs_area_entry *entry, uint64_t key) {
    int64_t place = 0;
    while (entry->meters[place].key != key)
        place++;
    return place;
}

static int by_steps(const void *left, const void *right) {
    return GS_ORDER(((const area_request *)left)->steps, ((const area_request *)right)->steps);
}

// The least spacing of fits, in steps, at which sorted requests need no more than `most`.
static int64_t spacing_for(const area_request *requests, int64_t count, int64_t most) {
    for (int64_t spacing = 1;; spacing += gs_max(1, spacing / 4)) {
        int64_t fits = 0;
        for (int64_t i = 0, fitted = -spacing; i < count; i++)
            if (requests[i].steps >= fitted + spacing)
                fitted = requests[i].steps, fits++;
        if (fits <= most)
            return spacing;
    }
}

// This comes before wrong records are mended, so an area is loaded as it was recorded.
static void answer_earlier(void *self, gs_area_entry *entry, gs_pool *scratch) {
    answering *work = self;
    area_request *requests = gs_directory_find(&work->requests, entry->key);
    if (!requests)
        return;
    const area_request *end = (area_request *)work->requests.records + work->requests.count;
    int64_t count = 0;
    while (requests + count < end && requests[count].area == entry->key)
        count++;
    qsort(requests, (size_t)count, sizeof *requests, by_steps);
    const int64_t spacing = spacing_for(
        requests, count, gs_clamp(METER_CUTOFFS / entry->meter_count, LEAST_CUTOFFS, MOST_CUTOFFS));
    gs_area area = gs_area_set_load(scratch, work->set, entry, 0);
    gs_balance result = {.meters = GS_NEW(scratch, gs_meter_finding, area.meters)};
    area.calendar.steps = -spacing;
    for (const area_request *at = requests; at < requests + count; at++) {
        const int64_t place = place_of(entry, at->request.key);
        gs_balance_record *record =
            add_record(work->records, &entry->meters[place], at->request.cutoff);
        if (!at->steps)
            continue;
        if (at->steps >= area.calendar.steps + spacing) {
            area.calendar.steps = at->steps;
            gs_balance_area(&area, &gs_usual_priors, GS_FIT_FULLY, &result);
        }
        record->finding = result.meters[place];
        find_features(&area.calendar, &result.area, &record->finding, record->features);
    }
}

static void answer_at_the_end(const gs_area_set *set, gs_directory *records) {
    for (const gs_area_meter *meter = set->meters; meter < set->meters + set->meter_count;
         meter++) {
        const gs_area_entry *entry = gs_area_set_find(set, meter->area);
        if (!entry)
            continue;
        gs_balance_record *record = add_record(records, meter, GS_AT_THE_END);
        record->likely_area = meter->likely_area;
        record->finding = meter->finding;
        find_features(&set->calendar, &entry->finding, &meter->finding, record->features);
    }
}

gs_status gs_balance_evidence_measure(gs_job *job, gs_pool *pool, const gs_options *options,
                                      const gs_source *readings, const gs_directory *requests,
                                      gs_balance_evidence *evidence) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    gs_area_set set;
    GS_TRY(gs_area_set_gather(job, scratch, options, readings, &set));
    *evidence = (gs_balance_evidence){set.calendar, {pool, sizeof(gs_balance_record)}, set.names};
    evidence->names.pool = pool;
    evidence->names.records =
        gs_copy(pool, set.names.records, set.names.count, set.names.record_size);
    evidence->names.capacity = set.names.count;
    answering work = {&set, send_to_areas(scratch, job->comm, &set, requests), &evidence->records};
    GS_TRY(gs_visit_areas(job, &set, "balances at inspections", answer_earlier, &work));
    gs_priors priors;
    GS_TRY(gs_balance_areas(job, &set, &priors));
    answer_at_the_end(&set, &evidence->records);
    gs_directory_settle(job->comm, &evidence->records);
    return GS_OK;
}

void gs_balance_evidence_look_up(gs_comm *comm, const gs_balance_evidence *evidence,
                                 const uint64_t *keys, const int64_t *cutoffs, int64_t count,
                                 gs_balance_record *records) {
    GS_SCRATCH(scratch);
    uint64_t *asked = GS_NEW(scratch, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        asked[i] = record_key(keys[i], cutoffs ? cutoffs[i] : GS_AT_THE_END);
    gs_directory_look_up(comm, &evidence->records, asked, count, records);
    for (gs_balance_record *record = records; record < records + count; record++)
        if (!record->key)
            set_unknown(record);
}

const char *gs_balance_reason(gs_pool *pool, const gs_balance_evidence *evidence,
                              const gs_balance_record *record) {
    return gs_loss_reason(pool, &evidence->calendar, &record->finding);
}

static bool still_steals(const gs_balance_record *record) {
    return record->finding.lasting_log_odds > 0 && record->finding.hidden_kwh > 0;
}

float gs_balance_unbilled_kwh(const gs_balance_record *record, float otherwise) {
    return still_steals(record) ? record->finding.hidden_kwh : otherwise;
}

void gs_balance_size_theft(const gs_balance_evidence *evidence, const gs_balance_record *record,
                           const gs_columns *history, gs_evidence *theft) {
    // About nine in ten of the fixed and varying shares in made-up areas lie within this factor.
    const double spread = 1.5;
    if (!still_steals(record))
        return;
    const int32_t onset = record->finding.onset;
    const int64_t step =
        onset > 0 ? gs_step_at(history, gs_step_time(&evidence->calendar, onset)) : -1;
    theft->onset = step > 0 && step < history->steps ? step : -1;
    theft->unbilled_kwh = record->finding.hidden_kwh;
    theft->least_kwh = theft->unbilled_kwh / spread;
    theft->most_kwh = theft->unbilled_kwh * spread;
    theft->from_balance = true;
}
