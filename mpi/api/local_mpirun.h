// Starts mpirun, so that it runs a program on several cores of this machine.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>
#include <sys/types.h>

// Before MPI starts, since that adds variables which would mislead mpirun.
char **gs_environment_for_mpirun(gs_pool *pool, char *const *given);

typedef struct {
    char **words, **environment; // the program's own words, and gs_environment_for_mpirun's result
    int ranks;
    bool is_this_program; // whatever its first word is
} gs_relaunch;

// `variable` may be null. It joins the environment, and all that mpirun prints goes to the
// descriptor `log`.
gs_status gs_start_mpirun(const gs_relaunch *relaunch, char *variable, int log, pid_t *mpirun,
                          gs_error *error);
// For a rank that was started so. Undoes the quoting that hid some words from mpirun.
void gs_restore_words(char **words);
