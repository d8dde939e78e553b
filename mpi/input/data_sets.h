// Data sets with the same columns, one after another.
#pragma once

#include "mpi/data/source.h"

// Not collective, but the same on every rank. The features of tables are put in order of name, as
// those of CSV files are. So tables with the same features can be read together.
gs_status gs_data_sets_chain(gs_job *job, gs_pool *pool, const gs_source *sets, int count,
                             const char *name, gs_source *source);
