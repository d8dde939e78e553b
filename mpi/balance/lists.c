#include "mpi/balance/lists.h"

#include "mpi/stats/sort.h"
#include "src/base/numeric.h"

#include <string.h>

const char *gs_listed_area_of(const gs_listed_meter *meter) {
    return strchr(meter->texts, 0) + 1;
}

const char *gs_listed_likely_area(const gs_listed_meter *meter) {
    return strchr(gs_listed_area_of(meter), 0) + 1;
}

// Nobody is accused on the word of a faulty supply meter, or of wrong records.
static bool is_flagged(const gs_balance_plan *plan, const gs_area_entry *area,
                       const gs_meter_finding *meter) {
    return area && area->finding.supply == GS_SUPPLY_SOUND && !gs_is_misfiled(meter) &&
           gs_probability_of(meter->log_odds) >= plan->threshold;
}

static uint64_t falling_key(double value) {
    return gs_falling_key(isnan(value) ? -INFINITY : value);
}

static uint64_t area_order(const void *item) {
    const gs_area_finding *area = &((const gs_listed_area *)item)->finding;
    return falling_key(area->supply == GS_SUPPLY_SOUND ? area->unexplained_kwh : NAN);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const gs_listed_area *)left)->name, ((const gs_listed_area *)right)->name);
}

static uint64_t meter_order(const void *item) {
    const gs_listed_meter *meter = item;
    if (meter->supply != GS_SUPPLY_SOUND || meter->caught_day)
        return falling_key(NAN);
    return falling_key(isnan(meter->recovery) ? meter->finding.log_odds : meter->recovery);
}

static int by_kwh_and_id(const void *left, const void *right) {
    const gs_listed_meter *a = left, *b = right;
    int order = GS_ORDER(falling_key(a->finding.hidden_kwh), falling_key(b->finding.hidden_kwh));
    order = order ? order : strcmp(a->texts, b->texts);
    return order ? order : strcmp(gs_listed_area_of(a), gs_listed_area_of(b));
}

static gs_list_run sort_list(gs_pool *pool, gs_comm *comm, void *entries, int64_t count,
                             size_t size, gs_order order) {
    gs_list_run run = {.entry_size = size};
    run.entries = gs_sort(pool, comm, entries, count, size, order, &run.count);
    run.first = gs_total_before(comm, run.count);
    return run;
}

static gs_list_run list_areas(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                              const gs_balance_plan *plan, const gs_area_name *names) {
    GS_SCRATCH(scratch);
    gs_listed_area *areas = GS_NEW(scratch, gs_listed_area, set->area_count);
    for (int64_t a = 0; a < set->area_count; a++) {
        const gs_area_entry *entry = &set->areas[a];
        areas[a] =
            (gs_listed_area){entry->key,
                             entry->finding,
                             {.arrived = entry->arrival_count, .unread = entry->unread_meters},
                             entry->meter_count};
        memcpy(areas[a].name, names[a].text, sizeof areas[a].name);
        for (int64_t i = 0; i < entry->meter_count; i++) {
            areas[a].counts.flagged += is_flagged(plan, entry, &entry->meters[i].finding);
            areas[a].counts.misfiled += gs_is_misfiled(&entry->meters[i].finding);
        }
    }
    return sort_list(pool, comm, areas, set->area_count, sizeof *areas,
                     (gs_order){area_order, by_name});
}

// The names of this rank's areas, and then of the likely area of each meter that has one.
static gs_area_name *look_up_names(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                                   int64_t *count) {
    GS_SCRATCH(scratch);
    uint64_t *keys = GS_NEW(scratch, uint64_t, set->area_count + set->meter_count);
    for (*count = 0; *count < set->area_count; ++*count)
        keys[*count] = set->areas[*count].key;
    for (int64_t i = 0; i < set->meter_count; i++)
        if (set->meters[i].likely_area)
            keys[(*count)++] = set->meters[i].likely_area;
    gs_area_name *names = GS_NEW(pool, gs_area_name, *count);
    gs_area_names_look_up(comm, &set->names, keys, *count, names);
    return names;
}

// An entry is only as long as the longest texts need, since there may be millions.
static size_t meter_entry_size(gs_comm *comm, const gs_area_set *set, const gs_area_name *names,
                               int64_t name_count) {
    int64_t longest[2] = {0};
    for (int64_t i = 0; i < set->meter_count; i++)
        longest[0] = gs_max(longest[0], (int64_t)strlen(gs_area_meter_id(set, &set->meters[i])));
    for (int64_t i = 0; i < name_count; i++)
        longest[1] = gs_max(longest[1], (int64_t)strlen(names[i].text));
    gs_max_i64(comm, longest, 2);
    return (size_t)gs_ceil_div(offsetof(gs_listed_meter, texts) + longest[0] + 2 * longest[1] + 3,
                               8) *
           8;
}

static double recovery_of(const gs_balance_plan *plan, const gs_meter_finding *meter) {
    if (plan->tariff == GS_UNSET || isnan(meter->log_odds))
        return NAN;
    const double kwh = isnan(meter->hidden_kwh) ? 0 : meter->hidden_kwh;
    return gs_probability_of(meter->log_odds) * kwh * plan->tariff -
           gs_real_or(plan->visit_cost, 0);
}

gs_balance_lists *gs_balance_lists_make(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                                        const gs_balance_plan *plan) {
    GS_SCRATCH(scratch);
    int64_t name_count;
    const gs_area_name *names = look_up_names(scratch, comm, set, &name_count);
    const gs_area_name *likely = names + set->area_count;
    const size_t size = meter_entry_size(comm, set, names, name_count);
    char *entries = gs_alloc(scratch, set->meter_count, size);
    for (int64_t i = 0; i < set->meter_count; i++) {
        const gs_area_meter *meter = &set->meters[i];
        const gs_area_entry *area = gs_area_set_find(set, meter->area);
        gs_listed_meter *entry = (gs_listed_meter *)(entries + i * size);
        entry->key = meter->key;
        entry->finding = meter->finding;
        entry->flagged = is_flagged(plan, area, &meter->finding);
        entry->caught_day = meter->caught_day;
        entry->has_area = area;
        entry->supply = area ? (uint8_t)area->finding.supply : GS_SUPPLY_ABSENT;
        entry->recovery = entry->supply == GS_SUPPLY_SOUND && !meter->caught_day
                              ? recovery_of(plan, &meter->finding)
                              : NAN;
        char *end = stpcpy(entry->texts, gs_area_meter_id(set, meter));
        end = stpcpy(end + 1, area ? names[area - set->areas].text : "");
        stpcpy(end + 1, meter->likely_area ? likely++->text : "");
    }
    gs_balance_lists *lists = GS_NEW(pool, gs_balance_lists, 1);
    *lists = (gs_balance_lists){set->calendar, *plan, list_areas(pool, comm, set, plan, names)};
    lists->meters = sort_list(pool, comm, entries, set->meter_count, size,
                              (gs_order){meter_order, by_kwh_and_id});
    return lists;
}

gs_list_run gs_list_head(gs_pool *pool, gs_comm *comm, const gs_list_run *run, int64_t most) {
    gs_list_run head = {.entry_size = run->entry_size};
    head.entries =
        gs_gather_all(pool, comm, run->entries, gs_clamp(most - run->first, 0, run->count),
                      run->entry_size, &head.count);
    return head;
}

gs_balance_totals gs_balance_totals_of(gs_comm *comm, const gs_balance_lists *lists) {
    enum { SUPPLIED, METERED, TECHNICAL, UNEXPLAINED, FLAGGED, SUMS };
    gs_exact sums[SUMS] = {0};
    gs_balance_totals totals = {lists->areas.count, lists->meters.count};
    for (int64_t i = 0; i < lists->areas.count; i++) {
        const gs_listed_area *area = gs_list_entry(&lists->areas, i);
        totals.verdicts[gs_area_verdict_of(&area->finding, area->counts)]++;
        totals.flagged += area->counts.flagged;
        totals.misfiled += area->counts.misfiled;
        if (area->finding.supply != GS_SUPPLY_SOUND)
            continue;
        gs_exact_add(&sums[SUPPLIED], area->finding.supplied_kwh);
        gs_exact_add(&sums[METERED], area->finding.metered_kwh);
        gs_exact_add(&sums[TECHNICAL], area->finding.technical_kwh);
        gs_exact_add(&sums[UNEXPLAINED], area->finding.unexplained_kwh);
    }
    for (int64_t i = 0; i < lists->meters.count; i++) {
        const gs_listed_meter *meter = gs_list_entry(&lists->meters, i);
        if (meter->flagged && meter->finding.hiding)
            gs_exact_add(&sums[FLAGGED], meter->finding.hidden_kwh);
    }
    gs_sum_i64(comm, (int64_t *)&totals,
               offsetof(gs_balance_totals, supplied_kwh) / sizeof(int64_t));
    gs_sum_exact(comm, sums, SUMS);
    totals.supplied_kwh = gs_exact_value(&sums[SUPPLIED]);
    totals.metered_kwh = gs_exact_value(&sums[METERED]);
    totals.technical_kwh = gs_exact_value(&sums[TECHNICAL]);
    totals.unexplained_kwh = gs_exact_value(&sums[UNEXPLAINED]);
    totals.flagged_kwh = gs_exact_value(&sums[FLAGGED]);
    return totals;
}
