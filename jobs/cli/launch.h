// Starting up under mpirun, under srun, or alone.
#pragma once

#include "mpi/job/job.h"

// Before MPI starts. The user's own environment always wins.
void gs_launch_prepare(int argc, char **argv);

// Not collective. Refuses to be one of several copies that each take themselves for the whole job.
gs_status gs_launch_check(const gs_comm *world, gs_error *error);
