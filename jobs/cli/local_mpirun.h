// Starts mpirun, so that it runs this program again on several cores of this machine.
#pragma once

#include "src/base/pool.h"

#include <sys/types.h>

// Before MPI starts, since that adds variables which would mislead mpirun.
char **gs_environment_for_mpirun(gs_pool *pool);

typedef struct {
    char **words, **environment; // the program's own words, and gs_environment_for_mpirun's result
    int ranks;
} gs_relaunch;

// `variable` joins the environment, and all that mpirun prints goes to the descriptor `log`.
gs_status gs_start_mpirun(const gs_relaunch *relaunch, char *variable, int log, pid_t *mpirun,
                          gs_error *error);
