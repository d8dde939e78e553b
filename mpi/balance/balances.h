// The balance of every area, with wrong records set right.
#pragma once

#include "mpi/balance/area_set.h"

// Collective. Fills in the findings of the set's areas and meters, and gives the priors that it
// learned from them.
gs_status gs_balance_areas(gs_job *job, gs_area_set *set, gs_priors *priors);
