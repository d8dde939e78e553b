#include "mpi/grid/present_balance.h"
#include "src/balance/words.h"

#include <math.h>

// Those of a meter about which nothing is known: about 2 in 100 steal.
static const float USUAL_LOG_ODDS = -4;

static void forget_theft(gs_balance_record *record) {
    const float log_odds = record->features[GS_BALANCE_LOG_ODDS];
    const float misfiled = record->finding.misfiled_log_odds;
    for (int f = 0; f < GS_BALANCE_FEATURES; f++)
        record->features[f] = f == GS_BALANCE_MISFILED_LOG_ODDS ? record->features[f] : NAN;
    if (!isnan(log_odds))
        record->features[GS_BALANCE_LOG_ODDS] = record->features[GS_BALANCE_EVER_LOG_ODDS] =
            fminf(log_odds, USUAL_LOG_ODDS);
    record->finding = gs_no_finding();
    record->finding.misfiled_log_odds = misfiled;
}

// The inspection that ended the theft of a finding, or null.
static const gs_record *find_catch(gs_records records, const gs_columns *calendar,
                                   const gs_meter_finding *finding) {
    const gs_record *caught = gs_last_record(records, GS_THEFT_INSPECTION);
    return caught && finding->onset <= gs_step_at(calendar, caught->time) ? caught : NULL;
}

gs_balance_record *gs_present_balances(gs_pool *pool, gs_comm *comm,
                                       const gs_balance_evidence *evidence,
                                       const gs_record_book *book, const uint64_t *keys,
                                       const int64_t *cutoffs, int64_t count) {
    GS_SCRATCH(scratch);
    gs_balance_record *found = GS_NEW(pool, gs_balance_record, count);
    gs_balance_evidence_look_up(comm, evidence, keys, cutoffs, count, found);
    const gs_records *records = gs_records_of(scratch, comm, book, keys, count);
    for (int64_t i = 0; i < count; i++) {
        const gs_records known =
            gs_records_before(records[i], cutoffs ? cutoffs[i] : GS_AT_THE_END);
        if (find_catch(known, &evidence->calendar, &found[i].finding))
            forget_theft(&found[i]);
    }
    return found;
}

gs_status gs_mark_caught_thieves(gs_job *job, const gs_options *options, gs_area_set *set) {
    GS_SCRATCH(scratch);
    gs_record_book book;
    GS_TRY(gs_record_book_read(job, scratch, options, NULL, &book));
    gs_area_meter **suspects = GS_NEW(scratch, gs_area_meter *, set->meter_count);
    uint64_t *keys = GS_NEW(scratch, uint64_t, set->meter_count);
    int64_t count = 0;
    for (gs_area_meter *meter = set->meters; meter < set->meters + set->meter_count; meter++)
        if (gs_is_suspect(&meter->finding))
            suspects[count] = meter, keys[count++] = meter->key;
    const gs_records *records = gs_records_of(scratch, job->comm, &book, keys, count);
    for (int64_t i = 0; i < count; i++) {
        const gs_record *caught = find_catch(records[i], &set->calendar, &suspects[i]->finding);
        if (caught)
            suspects[i]->caught_day = (int32_t)(caught->time / GS_DAY);
    }
    return GS_OK;
}
