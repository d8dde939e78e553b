#include "mpi/inspect/suspects.h"

#include "mpi/stats/sort.h"
#include "src/base/numeric.h"

#include <math.h>
#include <string.h>

// Where a figure is NaN, it is so for both, and GS_ORDER finds them equal.
static int first_to_visit(const void *left, const void *right) {
    const gs_suspect *a = left, *b = right;
    int order = GS_ORDER(a->standing, b->standing);
    order = order ? order : GS_ORDER(b->recovery, a->recovery);
    order = order ? order : GS_ORDER(b->probability, a->probability);
    return order ? order : GS_ORDER(a->key, b->key);
}

// What first_to_visit mostly decides by.
static uint64_t urgency(const void *entry) {
    const gs_suspect *suspect = entry;
    if (suspect->standing != GS_CANDIDATE)
        return UINT64_MAX;
    return gs_falling_key(isnan(suspect->recovery) ? suspect->probability : suspect->recovery);
}

static size_t entry_size(gs_comm *comm, const gs_dataset *data) {
    int64_t longest = 0;
    for (int64_t i = 0; i < data->count; i++)
        longest = gs_max(longest, (int64_t)strlen(data->meters[i].id));
    const int64_t alignment = _Alignof(gs_suspect);
    const int64_t size = (int64_t)offsetof(gs_suspect, id) + gs_largest(comm, longest) + 1;
    return (size_t)(gs_ceil_div(size, alignment) * alignment);
}

static void fill_entry(gs_suspect *entry, const gs_meter *meter, const gs_verdict *verdict,
                       const gs_visit_plan *plan, double unbilled_kwh) {
    const bool skipped = plan->skip_known && meter->label == GS_THIEF;
    const gs_standing standing = isnan(verdict->probability) ? GS_TOO_SPARSE
                                 : skipped                   ? GS_SKIPPED_THIEF
                                                             : GS_CANDIDATE;
    const double recovery =
        verdict->probability * unbilled_kwh * plan->tariff - gs_real_or(plan->visit_cost, 0);
    *entry = (gs_suspect){verdict->probability, standing == GS_CANDIDATE ? recovery : NAN,
                          meter->key,           standing,
                          verdict->flagged,     verdict->scored_by};
    memcpy(entry->id, meter->id, strlen(meter->id) + 1);
}

static void count_visits(gs_comm *comm, const gs_visit_plan *plan, gs_suspects *suspects) {
    int64_t candidates = 0, paying = 0;
    for (int64_t i = 0; i < suspects->count; i++) {
        candidates += gs_suspect_at(suspects, i)->standing == GS_CANDIDATE;
        paying += gs_suspect_at(suspects, i)->recovery > 0;
    }
    suspects->candidates = gs_total(comm, candidates);
    suspects->visits = plan->tariff == GS_UNSET ? GS_UNSET : gs_total(comm, paying);
    if (plan->budget == GS_UNSET)
        return;
    // The slack lets 0.3 buy three visits at 0.1.
    const double affordable = plan->budget / plan->visit_cost * (1 + 1e-12);
    const int64_t wanted = gs_int_or(suspects->visits, suspects->candidates);
    suspects->visits = (int64_t)fmin(affordable, (double)wanted);
}

static double sum_planned_recovery(gs_comm *comm, const gs_suspects *suspects) {
    gs_exact sum = {0};
    for (int64_t i = 0; i < gs_min(suspects->count, suspects->visits - suspects->first); i++)
        gs_exact_add(&sum, gs_suspect_at(suspects, i)->recovery);
    gs_sum_exact(comm, &sum, 1);
    return gs_exact_value(&sum);
}

// Theft that began before the readings shows no fall, but a visit still recovers something. Falls
// count by their chance of being theft, and the mean is geometric so that no extreme decides it.
static double usual_share(gs_comm *comm, const gs_scores *scores, const gs_appraisal *appraisals) {
    gs_exact sums[2] = {0};
    for (int64_t i = 0; i < scores->data.count; i++) {
        const double chance = scores->verdicts[i].probability;
        const double share = (double)appraisals[i].unbilled_kwh / appraisals[i].billed_kwh;
        if (share > 0 && isfinite(share) && chance > 0) {
            gs_exact_add(&sums[0], chance * log(share));
            gs_exact_add(&sums[1], chance);
        }
    }
    gs_sum_exact(comm, sums, GS_COUNT(sums));
    const double weight = gs_exact_value(&sums[1]);
    return weight > 0 ? exp(gs_exact_value(&sums[0]) / weight) : 0;
}

static double owed_kwh(gs_appraisal meter, double share) {
    return meter.unbilled_kwh > 0 ? meter.unbilled_kwh : share * meter.billed_kwh;
}

gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scores *scores,
                             const gs_visit_plan *plan, const gs_appraisal *appraisals) {
    GS_SCRATCH(scratch);
    const gs_dataset *data = &scores->data;
    const size_t size = entry_size(comm, data);
    char *own = gs_alloc(scratch, data->count, size);
    gs_suspects suspects = {.entry_size = size,
                            .usual_share = appraisals ? usual_share(comm, scores, appraisals) : 0};
    for (int64_t i = 0; i < data->count; i++)
        fill_entry((void *)(own + (size_t)i * size), &data->meters[i], &scores->verdicts[i], plan,
                   appraisals ? owed_kwh(appraisals[i], suspects.usual_share) : NAN);
    suspects.entries = gs_sort(pool, comm, own, data->count, size,
                               (gs_order){urgency, first_to_visit}, &suspects.count);
    suspects.first = gs_total_before(comm, suspects.count);
    count_visits(comm, plan, &suspects);
    suspects.planned_recovery = appraisals ? sum_planned_recovery(comm, &suspects) : NAN;
    return suspects;
}
