// Puts one meter's readings, which come in any order, into a row with a value a step.
#pragma once

#include "readings/grid.h"

typedef struct {
    gs_calendar grid;     // of the readings
    gs_calendar calendar; // of the rows: registers give one step fewer
    bool cumulative;
    double *values;   // of each step of the grid
    int32_t *reading; // the one that each step holds, or -1
    bool of_power;    // so a longer step's reading holds for each of its parts; false unless set
} gs_assembler;

// Two readings that claim one step, as positions among those given.
typedef struct {
    int32_t first, second;
} gs_conflict;

// Refuses a grid that is too long, or too short to difference.
gs_status gs_assembler_create(gs_pool *pool, const gs_calendar *grid, bool cumulative,
                              gs_assembler *assembler, gs_error *error);

// Whether gs_assemble would just put each of these readings at its step, whatever their values.
// If so, `assembler->reading` says where.
bool gs_assembly_is_plain(const gs_assembler *assembler, const gs_reading *readings,
                          const int32_t *steps, int64_t count);

// `steps` comes from gs_grid_place. A reading that is repeated exactly counts once. The hour that
// clocks repeat holds the use of both, and the hour that they skip holds none. A meter whose own
// step is longer, up to a day, has its use spread evenly. See bills.h for months. False on a
// conflict.
bool gs_assemble(const gs_assembler *assembler, const gs_reading *readings, const int32_t *steps,
                 int64_t count, float *row, gs_conflict *conflict);
