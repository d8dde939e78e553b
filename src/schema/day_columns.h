// Columns that divide a day into even parts, such as 00:00 to 23:30, or H1 to H24.
#pragma once

#include "src/schema/header.h"

typedef struct {
    int64_t *columns; // in order of time
    int64_t count;    // may be an hour more than `parts`, for the day when clocks go back
    int64_t parts;
    int64_t first_time; // that names the first column: that of its end, if the last is 24:00
    bool numbered;      // and not named by times of day
    bool ranges;        // such as 00:00-00:30
} gs_day_block;

// The blocks among some columns, each with its own words around the numbers: kWh_1 to kWh_48, and
// kVArh_1 to kVArh_48. Returns their number.
int64_t gs_find_day_blocks(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count, gs_day_block **blocks);
