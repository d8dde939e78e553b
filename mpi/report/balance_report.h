// The report of balance.
#pragma once

#include "mpi/balance/lists.h"

// Collective. `input` names the readings, and `priors` are those with which the set was balanced.
gs_status gs_balance_report_write(gs_job *job, const char *path, const char *input,
                                  const gs_area_set *set, const gs_priors *priors,
                                  const gs_balance_lists *lists);

// Not collective. Null if no supply is at fault.
const char *gs_bad_supply_warning(gs_pool *pool, const gs_balance_totals *totals);
