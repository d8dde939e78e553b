#include "mpi/balance/balances.h"

#include "mpi/balance/area_work.h"
#include "mpi/balance/wrong_records.h"
#include "src/base/numeric.h"

// The priors are learned in so many rounds, from areas with about so many meters and readings in
// all. A larger area costs more than it teaches.
enum { ROUNDS = 3, SAMPLED_METERS = 20000, SAMPLED_READINGS = 12000000, LARGEST_SAMPLED = 500 };

typedef struct {
    gs_area_set *set;
    const gs_priors *priors;
    double share; // of the areas that are sampled
    gs_tally tally;
    gs_wrong_records *records;
} pass;

static void tally_area(void *self, gs_area_entry *entry, gs_pool *scratch) {
    pass *work = self;
    const uint64_t draw = gs_draw(gs_stream(0, "areas for priors", 0), entry->key);
    if (entry->meter_count > LARGEST_SAMPLED || gs_uniform(draw) >= work->share)
        return;
    const gs_area area = gs_area_set_load(scratch, work->set, entry, 0);
    gs_balance result = {.meters = GS_NEW(scratch, gs_meter_finding, area.meters),
                         .tally = &work->tally};
    gs_balance_area(&area, work->priors, GS_FIT_FULLY, &result);
}

static gs_status learn_priors(gs_job *job, gs_area_set *set, gs_priors *priors) {
    const int64_t wanted = gs_min(SAMPLED_METERS, SAMPLED_READINGS / set->calendar.steps);
    const double share = (double)wanted / (double)gs_total(job->comm, set->meter_count);
    *priors = gs_usual_priors;
    for (int round = 0; round < ROUNDS; round++) {
        pass work = {set, priors, share};
        GS_TRY(gs_visit_areas(job, set, "learning what is usual", tally_area, &work));
        gs_sum_i64(job->comm, (int64_t *)&work.tally, GS_TALLY_NUMBERS);
        *priors = gs_priors_learn(&work.tally);
    }
    return GS_OK;
}

static void fit_as_recorded(void *self, gs_area_entry *entry, gs_pool *scratch) {
    const pass *work = self;
    const gs_area area = gs_area_set_load(scratch, work->set, entry, 0);
    gs_balance result = {.probes = GS_NEW(scratch, float, GS_PROBES *area.calendar.steps)};
    gs_fit_entry(scratch, &area, work->priors, entry, &result);
    gs_wrong_records_note(work->records, entry, &area, result.probes);
}

gs_status gs_balance_areas(gs_job *job, gs_area_set *set, gs_priors *priors) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    GS_TRY(learn_priors(job, set, priors));
    pass work = {set, priors, .records = gs_wrong_records_create(scratch, set, priors)};
    GS_TRY(gs_visit_areas(job, set, "balancing areas", fit_as_recorded, &work));
    return gs_wrong_records_mend(job, work.records);
}
