// The two tables of `nilm apply`, which grow house by house. Nothing here is collective.
#pragma once

#include "mpi/nilm/apply.h"
#include "src/base/result_table.h"

// Set `table.rows` to 0 to start afresh, once the rows so far are written.
typedef struct {
    gs_result_table table;
    gs_pool *pool, *names;
    int appliances;
    bool has_house, whole_house;
    char *rows;
    int64_t capacity;
} gs_growing_table;

// "power" has a row for each step with readings, and "daily" one for each day.
gs_growing_table *gs_power_table(gs_pool *pool, const gs_nilm_model *model, bool many_houses);
gs_growing_table *gs_daily_table(gs_pool *pool, const gs_nilm_model *model);

void gs_power_table_add(gs_growing_table *power, const gs_fleet_turn *turn,
                        const gs_estimates *made);
void gs_daily_table_add(gs_growing_table *daily, const gs_fleet_turn *turn, gs_house_days days);
