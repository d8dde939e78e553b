// What the first rows of data show: what each column holds, and which decimal mark the file uses.
#pragma once

#include "src/schema/header.h"

// Both read the rows from `at` on, and use `row` to split them.

// Fills in the columns' counts and the header's decimal mark.
void gs_tally_sample(gs_pool *pool, gs_header *header, gs_csv_row *row, const char *at,
                     const char *end);
gs_decimal_mark gs_find_decimal_mark(gs_csv_row *row, int64_t columns, const char *at,
                                     const char *end);
