// Data sets in HDF5 as a source. Each rank streams an even share of every file's rows.
#pragma once

#include "mpi/data/source.h"

// Collective. The files must have one calendar. A file's checksums, if it has any, are verified
// when its last block is read.
gs_status gs_dataset_open(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                          const char *name, gs_source *source);
