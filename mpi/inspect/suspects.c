#include "mpi/inspect/suspects.h"

#include "mpi/comm/exchange.h"
#include "mpi/stats/sort.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Where a figure is NaN, it is so for both, and GS_ORDER finds them equal.
static int first_to_visit(const void *left, const void *right) {
    const gs_suspect *a = left, *b = right;
    int order = GS_ORDER(a->section, b->section);
    order = order ? order : GS_ORDER(a->background.standing, b->background.standing);
    order = order ? order : GS_ORDER(b->recovery, a->recovery);
    order = order ? order : GS_ORDER(b->probability, a->probability);
    return order ? order : GS_ORDER(a->key, b->key);
}

// A sort key that agrees with first_to_visit, which only has to break its ties.
static uint64_t urgency(const void *entry) {
    const gs_suspect *suspect = entry;
    const double worth = isnan(suspect->recovery) ? suspect->probability : suspect->recovery;
    const uint64_t key =
        suspect->background.standing == GS_CANDIDATE ? gs_falling_key(worth) : UINT64_MAX;
    return (uint64_t)suspect->section << 62 | key >> 2;
}

static void sort_entries(gs_pool *pool, gs_comm *comm, gs_suspects *suspects) {
    suspects->entries =
        gs_sort(pool, comm, suspects->entries, suspects->count, suspects->entry_size,
                (gs_order){urgency, first_to_visit}, &suspects->count);
    suspects->first = gs_total_before(comm, suspects->count);
}

static size_t entry_size(gs_comm *comm, const gs_dataset *data) {
    int64_t longest = 0;
    for (int64_t i = 0; i < data->count; i++)
        longest = gs_max(longest, (int64_t)strlen(data->meters[i].id));
    const int64_t alignment = _Alignof(gs_suspect);
    const int64_t size = (int64_t)offsetof(gs_suspect, id) + gs_largest(comm, longest) + 1;
    return (size_t)(gs_ceil_div(size, alignment) * alignment);
}

gs_eligibility gs_eligibility_of(const gs_visit_plan *plan, const gs_scoring *scoring) {
    const gs_columns *period = &scoring->readings.calendar;
    // A model that learned on whole periods takes a label to hold for all of the period.
    const int64_t days = gs_int_or(plan->revisit_days,
                                   gs_is_as_of(scoring->model->recipe) ? GS_USUAL_REVISIT_DAYS : 0);
    if (!days || period->kind == GS_NAMED_COLUMNS)
        return (gs_eligibility){plan->skip_known, INT32_MAX};
    return (gs_eligibility){plan->skip_known,
                            (int32_t)(gs_step_time(period, period->steps) / GS_DAY - days)};
}

gs_standing gs_standing_of(gs_eligibility rule, const gs_meter *meter, double probability) {
    if (isnan(probability))
        return GS_TOO_SPARSE;
    if (rule.skip_known && meter->label == GS_THIEF)
        return GS_SKIPPED_THIEF;
    return meter->day && meter->day >= rule.lately ? GS_INSPECTED_LATELY : GS_CANDIDATE;
}

static void fill_entry(gs_suspect *entry, const gs_meter *meter, const gs_verdict *verdict,
                       gs_standing standing, double recovery) {
    *entry = (gs_suspect){
        verdict->probability,
        standing == GS_CANDIDATE ? recovery : NAN,
        meter->key,
        {meter->day, meter->cause_day, meter->last_outcome, meter->label, meter->cause, standing},
        verdict->flagged,
        verdict->scored_by};
    memcpy(entry->id, meter->id, strlen(meter->id) + 1);
}

// Returns the most visits that may go to suspects.
static int64_t count_visits(gs_comm *comm, const gs_visit_plan *plan, bool is_chance,
                            gs_suspects *suspects) {
    int64_t candidates = 0, paying = 0;
    for (int64_t i = 0; i < suspects->count; i++) {
        candidates += gs_suspect_at(suspects, i)->background.standing == GS_CANDIDATE;
        paying += gs_suspect_at(suspects, i)->recovery > 0;
    }
    suspects->candidates = gs_total(comm, candidates);
    suspects->visits = suspects->all_visits = GS_UNSET;
    if (plan->tariff == GS_UNSET && plan->budget == GS_UNSET && plan->explore == GS_UNSET)
        return 0;
    const double by_lot = gs_real_or(plan->explore, 0);
    const int64_t wanted = plan->tariff != GS_UNSET   ? gs_total(comm, paying)
                           : plan->budget != GS_UNSET ? suspects->candidates
                                                      : gs_int_or(plan->top, GS_USUAL_TOP);
    // The slack lets 0.3 buy three visits at 0.1.
    const double affordable =
        plan->budget == GS_UNSET ? INFINITY : floor(plan->budget / plan->visit_cost * (1 + 1e-12));
    const int64_t all = (int64_t)fmin(fmin(affordable, (double)suspects->candidates),
                                      round((double)wanted / (1 - by_lot)));
    suspects->drawn = llround(by_lot * (double)all);
    suspects->visits = suspects->all_visits = is_chance ? 0 : all - suspects->drawn;
    return is_chance ? 0 : gs_min(wanted, all);
}

static gs_suspect *entry_at(gs_suspects *suspects, int64_t i) {
    return (void *)(suspects->entries + (size_t)i * suspects->entry_size);
}

// Returns the number of all visits.
static int64_t mark_sections(gs_comm *comm, gs_suspects *suspects) {
    int64_t beyond_head = 0;
    for (int64_t i = 0; i < suspects->count; i++) {
        gs_suspect *entry = entry_at(suspects, i);
        entry->section = suspects->first + i < suspects->visits ? 0
                         : entry->background.drawn_by_lot       ? 1
                                                                : 2;
        beyond_head += entry->section == 1;
    }
    return suspects->visits + gs_total(comm, beyond_head);
}

// Every candidate has the same chance, whatever its place, or the visits would be no sample.
static void draw_lots(gs_comm *comm, uint64_t stream, int64_t most_suspects,
                      gs_suspects *suspects) {
    GS_SCRATCH(scratch);
    uint64_t *lots = GS_NEW(scratch, uint64_t, suspects->count);
    int64_t count = 0;
    while (count < suspects->count &&
           gs_suspect_at(suspects, count)->background.standing == GS_CANDIDATE)
        lots[count] = gs_draw(stream, gs_suspect_at(suspects, count)->key), count++;
    qsort(lots, (size_t)count, sizeof *lots, gs_rising_u64);
    int64_t gathered;
    lots =
        gs_gather_all(scratch, comm, lots, gs_min(count, suspects->drawn), sizeof *lots, &gathered);
    qsort(lots, (size_t)gathered, sizeof *lots, gs_rising_u64);
    for (int64_t i = 0; i < count; i++)
        entry_at(suspects, i)->background.drawn_by_lot =
            gs_draw(stream, entry_at(suspects, i)->key) <= lots[suspects->drawn - 1];
    // A lot that falls on a planned suspect frees a visit, which goes to the next suspect.
    const int64_t all = suspects->visits + suspects->drawn;
    suspects->all_visits = mark_sections(comm, suspects);
    while (suspects->all_visits < all && suspects->visits < most_suspects) {
        suspects->visits = gs_min(most_suspects, suspects->visits + all - suspects->all_visits);
        suspects->all_visits = mark_sections(comm, suspects);
    }
}

static double sum_planned_recovery(gs_comm *comm, const gs_suspects *suspects) {
    gs_exact sum = {0};
    for (int64_t i = 0; i < gs_min(suspects->count, suspects->all_visits - suspects->first); i++)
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
    gs_evidence evidence = {.unbilled_kwh = meter.unbilled_kwh,
                            .billed_kwh = meter.billed_kwh,
                            .room_kwh = meter.room_kwh};
    if (!(meter.unbilled_kwh > 0))
        gs_assume_usual_theft(&evidence, share);
    return evidence.unbilled_kwh;
}

gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scoring *scoring,
                             const gs_scores *scores, const gs_visit_plan *plan,
                             const gs_appraisal *appraisals) {
    GS_SCRATCH(scratch);
    const gs_dataset *data = &scores->data;
    const size_t size = entry_size(comm, data);
    char *own = gs_alloc(scratch, data->count, size);
    gs_suspects suspects = {.entries = own,
                            .entry_size = size,
                            .count = data->count,
                            .usual_share = appraisals ? usual_share(comm, scores, appraisals) : 0};
    const gs_eligibility rule = gs_eligibility_of(plan, scoring);
    for (int64_t i = 0; i < data->count; i++) {
        const double chance = scores->verdicts[i].probability,
                     owed = appraisals ? owed_kwh(appraisals[i], suspects.usual_share) : NAN;
        fill_entry((void *)(own + (size_t)i * size), &data->meters[i], &scores->verdicts[i],
                   gs_standing_of(rule, &data->meters[i], chance),
                   chance * owed * plan->tariff - gs_real_or(plan->visit_cost, 0));
    }
    sort_entries(pool, comm, &suspects);
    const int64_t most_suspects =
        count_visits(comm, plan, scoring->model->trust.is_chance, &suspects);
    // Each period has a draw of its own, so that the same meters do not come up every month.
    const gs_columns *period = &scoring->readings.calendar;
    if (suspects.drawn) {
        draw_lots(
            comm,
            gs_stream(plan->seed, "lots",
                      period->kind == GS_NAMED_COLUMNS ? 0 : gs_step_time(period, period->steps)),
            most_suspects, &suspects);
        sort_entries(pool, comm, &suspects);
    }
    suspects.planned_recovery = appraisals ? sum_planned_recovery(comm, &suspects) : NAN;
    return suspects;
}

uint64_t *gs_suspect_keys(gs_pool *pool, const gs_suspects *suspects) {
    uint64_t *keys = GS_NEW(pool, uint64_t, suspects->count);
    for (int64_t i = 0; i < suspects->count; i++)
        keys[i] = gs_suspect_at(suspects, i)->key;
    return keys;
}
