// Data sets in HDF5, as input.
#pragma once

#include "mpi/data/source.h"

// Collective. As gs_dataset_open, but the features of tables are put in order of name, as those of
// CSV files are. So tables with the same features can be read together.
gs_status gs_data_sets_open(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                            const char *name, gs_source *source);
