// Who started this process, as far as its environment tells. Nothing here is collective.
#pragma once

#include "src/base/pool.h"

typedef enum { GS_ALONE, GS_BY_MPIRUN, GS_BY_SRUN } gs_launcher_kind;

// The processes that a launcher started together. A command that is typed into a shell under srun
// inherits that shell's variables, but is alone. So is the only task of a step.
typedef struct {
    gs_launcher_kind kind;
    int64_t processes, place;
} gs_launcher;

gs_launcher gs_find_launcher(void);

// Variables that appear from now on are removed when the pool goes. Those that a lone MPI adds as
// it starts would keep a host's other programs, such as mpirun, from working.
void gs_remove_later_variables(gs_pool *pool);

// Sets the environment that MPI should start in. All is put back when the pool goes.
void gs_prepare_mpi_environment(gs_pool *pool);
