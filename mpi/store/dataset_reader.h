// A data set in HDF5 as a source. Each rank streams an even share of its rows.
#pragma once

#include "mpi/data/source.h"

// Collective. The file's checksums, if it has any, are verified when its last block is read.
gs_status gs_dataset_open(gs_job *job, gs_pool *pool, const char *path, gs_source *source);
