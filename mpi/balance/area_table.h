// What --areas says beyond each meter's area.
#pragma once

#include "mpi/balance/area_set.h"

// Collective. Adds the areas' names to the set's, which are not settled yet, and counts the meters
// that the table lists but the readings lack.
gs_status gs_area_table_review(gs_job *job, const gs_options *options, gs_area_set *set);
