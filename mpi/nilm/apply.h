// A model's estimates for one house: for every step, and summed by day.
#pragma once

#include "mpi/nilm/fleet.h"
#include "mpi/nilm/model.h"
#include "src/nilm/energy.h"
#include "src/nilm/span_chart.h"
#include "src/readings/zone.h"

typedef struct {
    int appliances;
    gs_span_point *points; // [count][appliances], in order of time; the mains may be unknown
    int64_t count;
} gs_estimates;

// Not collective. For the stretches that this rank holds.
gs_estimates gs_nilm_apply(gs_job *job, gs_pool *pool, const gs_nilm_model *model,
                           const gs_houses *house, bool shows_progress);

typedef struct {
    gs_energy_day *days; // those with any readings, in order
    int64_t count;
} gs_house_days;

// Collective within the team, whose first rank alone gets the days. Those of a house in UTC follow
// the zone, which may be null.
gs_house_days gs_sum_days(gs_pool *pool, const gs_fleet_turn *turn, const gs_estimates *made,
                          const gs_zone *zone);
