#include "mpi/grid/present_balance.h"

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

gs_balance_record *gs_present_balances(gs_pool *pool, gs_comm *comm,
                                       const gs_balance_evidence *evidence,
                                       const gs_record_book *book, const uint64_t *keys,
                                       const int64_t *cutoffs, int64_t count) {
    GS_SCRATCH(scratch);
    gs_balance_record *found = GS_NEW(pool, gs_balance_record, count);
    gs_balance_evidence_look_up(comm, evidence, keys, cutoffs, count, found);
    const gs_records *records = gs_records_of(scratch, comm, book, keys, count);
    for (int64_t i = 0; i < count; i++) {
        const gs_record *caught =
            gs_last_record(gs_records_before(records[i], cutoffs ? cutoffs[i] : GS_AT_THE_END),
                           GS_THEFT_INSPECTION);
        if (caught && found[i].finding.onset <= gs_step_at(&evidence->calendar, caught->time))
            forget_theft(&found[i]);
    }
    return found;
}
