// How much of its input a rank keeps in memory, and where the rest goes. All collective.
#pragma once

#include "mpi/job/job.h"
#include "src/base/piles.h"

// A share of the memory that is free now. `folder` is that of --scratch, or null.
gs_spill gs_choose_spill(gs_comm *comm, const char *folder);
// Fails now if a rank could not write there later.
gs_status gs_check_scratch_folder(gs_job *job, const char *folder);
// gs_piles_finish, with the status of all ranks. It says how much went to the folder.
gs_status gs_finish_piles(gs_job *job, gs_piles *piles, const char *name);
