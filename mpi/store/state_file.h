// Models and checkpoints: a state tree as an HDF5 file, a group for a group and a dataset for an
// array. Both functions are collective.
#pragma once

#include "mpi/job/job.h"
#include "src/base/state.h"

// Each rank writes a slice of every array. `checksum` is the one that users see; the file also gets
// one of all its content, which reading verifies.
gs_status gs_state_write(gs_job *job, const char *path, const char *kind, const gs_state *state,
                         uint64_t checksum);

// Refuses a file of another kind ("model", "checkpoint"). Sharded arrays are shared out evenly.
gs_status gs_state_read(gs_job *job, gs_pool *pool, const char *path, const char *kind,
                        gs_state **state);
