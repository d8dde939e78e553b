// Columns that divide a day into even parts, such as 00:00 to 23:30, or H1 to H24.
#pragma once

#include "src/schema/header.h"

// Finds them, puts them in order of time, and returns their number; 0 if there are none.
// `first_time` is the time of day that names the first: that of its end, if the last is 24:00.
int64_t gs_find_day_columns(gs_pool *pool, const gs_header *header, int64_t **columns,
                            int64_t *first_time);
