// What a dry run can learn of a large export from stretches all over it.
#pragma once

#include "mpi/input/gathering.h"

// Collective. Gives a source without rows, whose calendar and number of meters are estimates.
// `seen` is what the stretches showed. False if they are too irregular to go by.
bool gs_skimmed_source(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                       const gs_gathering *gathered, gs_times_seen *seen, gs_source *source);
