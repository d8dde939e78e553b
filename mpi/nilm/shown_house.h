// Keeps what the pictures show of the first house that can be used.
#pragma once

#include "mpi/nilm/apply.h"
#include "src/nilm/load_report.h"
#include "src/readings/period.h"

// Not collective. Checks --svg-from and --svg-to, which may be null.
gs_status gs_span_parse(const gs_houses_options *options, const char *from, const char *to,
                        int64_t step, gs_period *span, gs_error *error);

// Collective. Fills `shown` on every rank, unless no team has a house in this turn. Where the span
// is open, it starts with the house's readings.
gs_status gs_show_first_house(gs_job *job, gs_pool *pool, const gs_fleet_turn *turn,
                              const gs_estimates *made, gs_house_days days, gs_period span,
                              gs_shown_house *shown);
