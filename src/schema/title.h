// What the rows above a header say about the size and the clock of the readings.
#pragma once

#include "src/schema/names.h"
#include "src/text/rows.h"

// The texts are null where no cell says such a thing.
typedef struct {
    gs_unit unit;           // as in "UOM,Wh" or "Load profile in kW"; kWh wins over any other
    const char *unit_text;  // the cell that names it
    const char *other_unit; // such as "Gas (m3)"
    const char *scale;      // such as "Values in 1000 kWh"
    const char *multiplier; // such as "CT ratio 40", unless it is 1
    bool names_utc;
} gs_title;

// Reads the rows from `at` to `end`, and uses `row` to split them.
gs_title gs_read_title(gs_pool *pool, gs_csv_row *row, const char *at, const char *end);
