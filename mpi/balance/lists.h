// The two lists of a balance: areas by unexplained energy, and meters by how probably they steal.
#pragma once

#include "mpi/balance/area_set.h"
#include "src/balance/words.h"
#include "src/base/result_table.h"

// Money is in any one currency. The tariff and the cost may be GS_UNSET.
typedef struct {
    double threshold; // the probability from which a meter is flagged
    double tariff, visit_cost;
} gs_balance_plan;

typedef struct {
    uint64_t key;
    gs_area_finding finding;
    gs_area_counts counts;
    int64_t meters;
    char name[GS_ID_BYTES];
} gs_listed_area;

typedef struct {
    uint64_t key;
    double recovery; // expected, less the cost of the visit; NaN without a tariff
    gs_meter_finding finding;
    int32_t caught_day; // as in gs_area_meter
    bool flagged, has_area;
    uint8_t supply; // its area's gs_supply_state
    char texts[];   // its ID, its area's name and its likely area's, each ending in a zero
} gs_listed_meter;

// One rank's run of a sorted list.
typedef struct {
    char *entries;
    size_t entry_size;
    int64_t count, first;
} gs_list_run;

typedef struct {
    gs_columns calendar;
    gs_balance_plan plan;
    gs_list_run areas, meters;
} gs_balance_lists;

// Collective. The set has been balanced.
gs_balance_lists *gs_balance_lists_make(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                                        const gs_balance_plan *plan);
// Collective. The first entries of a whole list, on every rank.
gs_list_run gs_list_head(gs_pool *pool, gs_comm *comm, const gs_list_run *run, int64_t most);

// Over all areas. Energy is that of the areas whose supply is sound.
typedef struct {
    int64_t areas, meters, flagged, misfiled, verdicts[GS_AREA_VERDICTS];
    double supplied_kwh, metered_kwh, technical_kwh, unexplained_kwh, flagged_kwh;
} gs_balance_totals;

// Collective.
gs_balance_totals gs_balance_totals_of(gs_comm *comm, const gs_balance_lists *lists);

// The rest is not collective.

static inline const void *gs_list_entry(const gs_list_run *run, int64_t i) {
    return run->entries + (size_t)i * run->entry_size;
}

const char *gs_listed_area_of(const gs_listed_meter *meter);
const char *gs_listed_likely_area(const gs_listed_meter *meter);

// docs/area-balance.md gives their columns.
gs_result_table gs_losses_table(const gs_balance_lists *lists);
gs_result_table gs_balance_suspects_table(const gs_balance_lists *lists);
