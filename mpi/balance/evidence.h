// What the areas' balances say of each meter as of a given time: features for a model, and words.
#pragma once

#include "mpi/balance/area_set.h"
#include "src/evidence/evidence.h"

// The cut-off that stands for the end of the data.
#define GS_AT_THE_END INT64_MAX

// A record of the directory of requests.
typedef struct {
    uint64_t key;   // the meter's
    int64_t cutoff; // only steps that are over by this time are used
} gs_balance_request;

enum {
    GS_BALANCE_LOG_ODDS,
    GS_BALANCE_EVER_LOG_ODDS,
    GS_BALANCE_HIDDEN_SHARE,
    GS_BALANCE_HIDDEN_KWH_A_DAY,
    GS_BALANCE_DAYS_OF_THEFT,
    GS_BALANCE_MISFILED_LOG_ODDS,
    GS_BALANCE_FALL_KWH_A_DAY,
    GS_BALANCE_LOSS_RISE_KWH_A_DAY,
    GS_BALANCE_RISE_OVER_FALL,
    GS_BALANCE_LOSS_RATE,
    GS_BALANCE_UNEXPLAINED_RATE,
    GS_BALANCE_UNEXPLAINED_OVER_READ,
    GS_BALANCE_FEATURES
};

typedef struct {
    const char *name, *unit, *meaning;
} gs_balance_feature;

extern const gs_balance_feature gs_balance_features[GS_BALANCE_FEATURES];

typedef struct {
    uint64_t key;                        // of the meter and the cut-off together
    uint64_t area, likely_area;          // the second is 0 unless the meter is filed wrongly
    float features[GS_BALANCE_FEATURES]; // NaN where unknown, as without an area or a supply
    gs_meter_finding finding;
} gs_balance_record;

typedef struct {
    gs_columns calendar; // to which the findings' steps refer
    gs_directory records, names;
} gs_balance_evidence;

// Collective. Reads --supply, and passes once over the readings, whose meters carry their areas and
// have not been cleaned. `requests` is a settled directory of gs_balance_request, or null. Every
// meter is also judged GS_AT_THE_END.
//
// An answer for an earlier time uses nothing from after it. So it has the usual priors in place of
// learned ones, and names no likely area. An area with requests for very many times is fitted at
// fewer of them, and each request gets the latest fit that is not after it.
gs_status gs_balance_evidence_measure(gs_job *job, gs_pool *pool, const gs_options *options,
                                      const gs_source *readings, const gs_directory *requests,
                                      gs_balance_evidence *evidence);

// Collective. Fills a record for each meter key. `cutoffs` are as requested, or null for
// GS_AT_THE_END. For the names of its areas, give `names` to gs_area_names_look_up.
void gs_balance_evidence_look_up(gs_comm *comm, const gs_balance_evidence *evidence,
                                 const uint64_t *keys, const int64_t *cutoffs, int64_t count,
                                 gs_balance_record *records);

// Not collective. Such as "its transformer lost 9 kWh a day more from 2013-06-04, when this meter
// fell by 8". Null if the balance does not point to the meter. If gs_is_misfiled(&record->finding),
// the meter should get a note in place of an accusation: see src/balance/words.h.
const char *gs_balance_reason(gs_pool *pool, const gs_balance_evidence *evidence,
                              const gs_balance_record *record);

// Not collective. A transformer measures what a meter's own fall only suggests. So if the balance
// finds it more probable than not that the meter still steals, these two take its figures.
float gs_balance_unbilled_kwh(const gs_balance_record *record, float otherwise);
void gs_balance_size_theft(const gs_balance_evidence *evidence, const gs_balance_record *record,
                           const gs_columns *history, gs_evidence *theft);
