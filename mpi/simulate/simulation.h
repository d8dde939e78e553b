// The simulator across ranks, in bounded memory.
#pragma once

#include "mpi/data/source.h"
#include "src/simulate/simulator.h"

// Not collective. Each rank makes an even share of the meters, as they are asked for.
gs_source gs_simulation_source(gs_pool *pool, const gs_comm *comm, const gs_province *province);

typedef enum {
    GS_AREA_TABLE,
    GS_SUPPLY_TABLE,
    GS_ALARM_TABLE,
    GS_CATEGORY_TABLE,
    GS_LABEL_TABLE, // labels with dates
    GS_SIMULATED_TABLES
} gs_simulated_table;

// Collective. Writes one side table as CSV, with the same bytes on any number of ranks.
gs_status gs_simulation_write_table(gs_job *job, const gs_province *province,
                                    gs_simulated_table table, const char *path);
