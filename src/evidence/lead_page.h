// The suspects in a page: a table of them, and a card for each that the table links to.
#pragma once

#include "src/evidence/lead.h"
#include "src/page/page.h"

// `customers` has a text for each lead, such as its address, which may be empty.
void gs_page_lead_table(gs_page *page, const gs_lead *leads, const char *const *customers,
                        int64_t count, const gs_columns *history);
// `use` is the lead's history.
void gs_page_lead_card(gs_page *page, const gs_lead *lead, const char *customer, const float *use,
                       const gs_population *population);

// A line of `scale` times the values, over the calendar's dates.
gs_line gs_dated_line(gs_pool *pool, const gs_columns *calendar, const float *values, double scale);
