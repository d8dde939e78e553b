// What the areas' balance holds against a meter, once its inspections are allowed for.
#pragma once

#include "mpi/balance/area_set.h"
#include "mpi/balance/evidence.h"
#include "mpi/grid/record_book.h"

// Collective. As gs_balance_evidence_look_up, except that a theft which began before a crew found
// and ended one counts for nothing. The balance alone cannot tell that it is over, since a short
// time after the repair weighs little against the long one before it.
gs_balance_record *gs_present_balances(gs_pool *pool, gs_comm *comm,
                                       const gs_balance_evidence *evidence,
                                       const gs_record_book *book, const uint64_t *keys,
                                       const int64_t *cutoffs, int64_t count);

// Collective. By the same rule, sets `caught_day` for the suspects of a set that has been balanced.
gs_status gs_mark_caught_thieves(gs_job *job, const gs_options *options, gs_area_set *set);
