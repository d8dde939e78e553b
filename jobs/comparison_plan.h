// From the words of `compare` to the setups in its tables. Not collective.
#pragma once

#include "jobs/comparison_table.h"
#include "mpi/study/papers.h"

// Adds the no-model baseline as the last row. `protocol` lies beneath every method, and may be
// null. All rows get the same split, whatever their presets say.
gs_status gs_comparison_plan(gs_call *call, const gs_table_plan *plan, const char *protocol,
                             gs_comparison_table *table);
