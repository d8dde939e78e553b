#include "mpi/model/gap_check.h"

#include "mpi/comm/exchange.h"
#include "mpi/model/probe.h"
#include "mpi/stats/ranking.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/simd.h"

#include <math.h>
#include <stdlib.h>

enum { PARTS = 12, MISSING = PARTS, GAPS, LEADING, TRAILING, FEATURES };
enum { MOST_OF_A_CLASS = 6000 };
static const char GROUP[] = "gap_check";

// Counts of steps: missing in each part of the period, and so on. A meter without gaps has none.
typedef struct {
    uint64_t key, group;
    uint16_t features[FEATURES];
} gap_record;

struct gs_gap_watch {
    gs_pool *pool;
    int64_t steps, count, capacity;
    gap_record *records;
    bool complete;
};

GS_VECTORISED static gap_record describe_gaps(const gs_meter *meter, const float *row,
                                              int64_t steps) {
    int32_t counts[FEATURES] = {[MISSING] = (int32_t)steps - meter->observed};
    for (int part = 0; part < PARTS; part++) {
        int32_t missing = 0, gaps = 0;
        for (int64_t t = gs_max(1, steps * part / PARTS); t < steps * (part + 1) / PARTS; t++) {
            missing += isnan(row[t]) != 0;
            gaps += (isnan(row[t]) != 0) & !isnan(row[t - 1]);
        }
        counts[part] = missing;
        counts[GAPS] += gaps;
    }
    while (counts[LEADING] < steps && isnan(row[counts[LEADING]]))
        counts[LEADING]++;
    while (counts[TRAILING] < steps && isnan(row[steps - 1 - counts[TRAILING]]))
        counts[TRAILING]++;
    gap_record record = {meter->key, meter->group};
    for (int f = 0; f < FEATURES; f++)
        record.features[f] = (uint16_t)gs_min(counts[f], UINT16_MAX);
    return record;
}

static gs_status note_gaps(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    gs_gap_watch *watch = self;
    for (int64_t i = 0; i < block->count && !watch->complete; i++) {
        const gs_meter *meter = &block->meters[i];
        if (meter->label == GS_UNKNOWN || meter->observed == watch->steps)
            continue;
        watch->records = gs_reserve(watch->pool, watch->records, &watch->capacity, watch->count + 1,
                                    sizeof(gap_record));
        watch->records[watch->count++] =
            describe_gaps(meter, block->values + i * watch->steps, watch->steps);
    }
    watch->complete |= block->last;
    return GS_OK;
}

gs_gap_watch *gs_gap_watch_begin(gs_pool *pool, gs_source *readings) {
    gs_gap_watch *watch = GS_NEW(pool, gs_gap_watch, 1);
    *watch = (gs_gap_watch){pool, readings->width};
    *readings = gs_source_filter(pool, readings, note_gaps, watch);
    return watch;
}

// Leaves the records, sorted, on the ranks that own their meters.
static void move_to_owners(gs_pool *pool, gs_comm *comm, gs_gap_watch *watch) {
    GS_SCRATCH(scratch);
    int *owners = GS_NEW(scratch, int, watch->count);
    for (int64_t i = 0; i < watch->count; i++)
        owners[i] = gs_owner(comm, watch->records[i].group);
    const gs_route route = gs_route_plan(scratch, comm, owners, watch->count);
    gap_record *owned = gs_route_deliver(pool, &route, watch->records, sizeof *owned);
    gs_release(watch->records);
    watch->records = owned;
    watch->count = route.received;
    qsort(owned, (size_t)watch->count, sizeof *owned, gs_rising_u64);
}

// The gaps of a bounded sample of the split's meters.
static gs_table gap_table(gs_pool *pool, const gs_gap_watch *watch, const gs_split *split) {
    static const gs_columns columns = {GS_STEP_SECONDS, FEATURES, 0, GS_DAY};
    const gs_table *all = split->rows.table;
    int64_t *chosen = GS_NEW(pool, int64_t, split->rows.count), count = 0;
    for (int64_t i = 0; i < split->rows.count; i++)
        if (split->strata.position[i] < MOST_OF_A_CLASS)
            chosen[count++] = split->rows.index[i];
    float *values = GS_NEW(pool, float, FEATURES *count), *target = GS_NEW(pool, float, count);
    uint64_t *key = GS_NEW(pool, uint64_t, count);
    for (int64_t i = 0; i < count; i++) {
        key[i] = all->key[chosen[i]];
        target[i] = all->target[chosen[i]];
        const gap_record *record = bsearch(&(gap_record){key[i]}, watch->records,
                                           (size_t)watch->count, sizeof *record, gs_rising_u64);
        for (int f = 0; record && f < FEATURES; f++)
            values[i * FEATURES + f] = record->features[f];
    }
    return (gs_table){count, FEATURES, values, &columns, key, key, target};
}

gs_status gs_gap_check(gs_job *job, const gs_split *split, gs_gap_finding *finding) {
    gs_gap_watch *watch = split->set->gaps;
    GS_SCRATCH(scratch);
    *finding = (gs_gap_finding){NAN, false};
    // What a meter read after its inspection is no part of its example, so it cannot leak.
    if (gs_is_as_of(split->set->recipe) || !gs_any(job->comm, watch->count > 0))
        return GS_OK;
    move_to_owners(watch->pool, job->comm, watch);
    const gs_table table = gap_table(scratch, watch, split);
    gs_probe probe;
    GS_TRY(gs_probe_run(job, &table, &probe));
    *finding = (gs_gap_finding){probe.auc, probe.separates || probe.finds_group};
    return GS_OK;
}

void gs_gap_finding_save(const gs_gap_finding *finding, gs_state *model) {
    if (isnan(finding->auc))
        return;
    gs_state_put_real(gs_state_group(model, GROUP), "auc", finding->auc);
    gs_state_put_int(gs_state_group(model, GROUP), "leaks", finding->leaks);
}

gs_gap_finding gs_gap_finding_of(const gs_state *model) {
    const gs_state *group = gs_state_find(model, GROUP);
    gs_error absent;
    double auc;
    int64_t leaks;
    if (gs_state_get_real(group, "auc", &auc, &absent) != GS_OK ||
        gs_state_get_int(group, "leaks", 0, 1, &leaks, &absent) != GS_OK)
        return (gs_gap_finding){NAN, false};
    return (gs_gap_finding){auc, leaks};
}

const char *gs_gap_warning(gs_pool *pool, const gs_gap_finding *finding) {
    if (!finding->leaks)
        return NULL;
    return gs_format(pool,
                     "In the training data, the pattern of gaps alone predicts the label%s (AUC "
                     "%.2f). If the gaps come from how thieves were caught or exported, the label "
                     "has leaked, and the model will do worse in the field than its figures say.",
                     finding->auc < 0.6 ? " of a small group of meters" : "", finding->auc);
}
