// Puts one meter's readings, which come in any order, into a row with a value a step.
#pragma once

#include "src/readings/steps.h"
#include "src/schema/names.h"

// Over all meters so far.
typedef struct {
    int64_t error_codes;
    int64_t meters_of_registers, like_use; // and those of them that fall as use does
} gs_assembly_counts;

typedef struct {
    gs_columns grid;     // of the readings
    gs_columns calendar; // of the rows: registers give one step fewer
    bool cumulative;
    gs_unit unit;
    bool of_power;    // so a longer step's reading holds for each of its parts
    double to_kwh;    // what a row's values are still to be multiplied by
    double *values;   // of each step of the grid
    int32_t *reading; // the one that each step holds, or -1
    gs_assembly_counts found;
} gs_assembler;

// Two readings that claim one step, as positions among those given.
typedef struct {
    int32_t first, second;
} gs_conflict;

// Refuses a grid that is too long, or too short to difference. A unit of power means an hour of it,
// unless the steps are shorter than a day.
gs_status gs_assembler_create(gs_pool *pool, const gs_columns *grid, bool cumulative, gs_unit unit,
                              gs_assembler *assembler, gs_error *error);

// Whether each of these readings has a step to itself, whatever their values. If so,
// `assembler->reading` says where.
bool gs_assembly_is_plain(const gs_assembler *assembler, const gs_reading *readings,
                          const int32_t *steps, int64_t count);
// Whether a row on which such readings were just put is what the two functions below would give.
bool gs_row_is_plain(const gs_assembler *assembler, const float *row);

// Comes before anything that changes the values. Those of registers are left to gs_assemble.
void gs_assembler_drop_codes(gs_assembler *assembler, gs_reading *readings, int64_t count);

// `steps` comes from gs_grid_place. A reading that is repeated exactly counts once. The hour that
// clocks repeat holds the use of both, and the hour that they skip holds none. A meter whose own
// step is longer, up to a day, has its use spread evenly. See bills.h for months. False on a
// conflict.
bool gs_assemble(gs_assembler *assembler, const gs_reading *readings, const int32_t *steps,
                 int64_t count, float *row, gs_conflict *conflict);
