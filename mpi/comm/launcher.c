#include "mpi/comm/launcher.h"

#include "mpi/comm/environment.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

// In `srun -n 8 --pty bash`, one task is a shell on a terminal, and the others take no part. Unlike
// a script, such a shell gives each command a process group, unless it collects the output.
static bool is_typed_in_srun_shell(void) {
    GS_SCRATCH(scratch);
    const int64_t task = gs_environment_number("SLURM_TASK_PID");
    char input[32] = {0};
    if (task == getpid() ||
        readlink(gs_format(scratch, "/proc/%" PRId64 "/fd/0", task), input, sizeof input - 1) < 0)
        return false;
    return !fnmatch("/dev/pts/*", input, 0) &&
           (getpgid((pid_t)task) != getpgrp() || !isatty(STDOUT_FILENO));
}

static gs_launcher described_by(gs_launcher_kind kind, const char *processes, const char *place) {
    return (gs_launcher){kind, gs_environment_number(processes), gs_environment_number(place)};
}

// mpirun comes first, since under Slurm its ranks also inherit the variables of its helpers' step.
gs_launcher gs_find_launcher(void) {
    const gs_launcher alone = {GS_ALONE, 1, 0};
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return described_by(GS_BY_MPIRUN, "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK");
    const gs_launcher step = described_by(GS_BY_SRUN, "SLURM_STEP_NUM_TASKS", "SLURM_PROCID");
    const bool by_hydra = getenv("MPI_LOCALNRANKS"); // MPICH's mpirun
    if (step.processes && !by_hydra)
        return step.processes == 1 || is_typed_in_srun_shell() ? alone : step;
    if (getenv("PMI_RANK"))
        return described_by(GS_BY_MPIRUN, "PMI_SIZE", "PMI_RANK");
    return getenv("PMIX_RANK") ? described_by(GS_BY_MPIRUN, "PMIX_SIZE", "PMIX_RANK") : alone;
}

// A step without PMIx may inherit the variables of the step that it was started from.
static bool step_offers_pmix(void) {
    GS_SCRATCH(scratch);
    const char *name = getenv("PMIX_NAMESPACE");
    const char *own = gs_format(scratch, "slurm.pmix.*.%" PRId64, //
                                gs_environment_number("SLURM_STEP_ID"));
    return name && (fnmatch("slurm.*", name, 0) || !fnmatch(own, name, 0));
}

// Most builds of Open MPI abort in a step without PMIx. Started alone, gridsift can say what to do.
static bool may_join_step(void) {
#if defined(OPEN_MPI) && !defined(GS_OPEN_MPI_HAS_PMI2)
    return step_offers_pmix();
#else
    return step_offers_pmix() || !getenv("PMIX_NAMESPACE");
#endif
}

static void remove_variable(void *name) {
    unsetenv(name);
}

static void restore_variable(void *name) {
    setenv(name, (char *)name + strlen(name) + 1, true);
}

static void keep_only_variables(void *names) {
    GS_SCRATCH(scratch);
    for (int i = 0; environ[i];) {
        char *name = gs_format(scratch, "=%.*s=", (int)strcspn(environ[i], "="), environ[i]);
        const bool is_old = strstr(names, name);
        name[strlen(name) - 1] = 0;
        i += is_old || unsetenv(name + 1) != 0;
    }
}

void gs_remove_later_variables(gs_pool *pool) {
    gs_text names = {.pool = pool};
    gs_text_add(&names, "=");
    for (char **variable = environ; *variable; variable++)
        gs_text_add(&names, "%.*s=", (int)strcspn(*variable, "="), *variable);
    gs_pool_defer(pool, keep_only_variables, gs_format(pool, "%s", names.bytes));
}

// The pattern is matched against NAME=VALUE.
static void hide_variables(gs_pool *pool, const char *pattern) {
    for (int i = 0; environ[i];) {
        if (fnmatch(pattern, environ[i], FNM_EXTMATCH)) {
            i++;
            continue;
        }
        char *name = gs_format(pool, "%s", environ[i]);
        name[strcspn(name, "=")] = 0;
        unsetenv(name);
        gs_pool_defer(pool, restore_variable, name);
    }
}

void gs_prepare_mpi_environment(gs_pool *pool) {
    const gs_launcher_kind kind = gs_find_launcher().kind;
    if (kind == GS_BY_MPIRUN || (kind == GS_BY_SRUN && may_join_step()))
        return;
    hide_variables(pool,
                   "@(SLURM_STEP_ID|PMI_*|PMIX_@(RANK|ID|NAMESPACE|SERVER_*|GDS_*|DSTORE_*))=*");
    // There is no network to probe and no helper daemon to start: 40 ms, not 400. Lone runs would
    // also share one session folder, and remove it under each other. The user's own values win.
    static char *const settings[][2] = {{"OMPI_MCA_pml", "ob1"},
                                        {"OMPI_MCA_btl", "self"},
                                        {"OMPI_MCA_ess_singleton_isolated", "1"},
                                        {"OMPI_MCA_orte_create_session_dirs", "0"}};
    for (int i = 0; i < GS_COUNT(settings); i++)
        if (!getenv(settings[i][0]) && !setenv(settings[i][0], settings[i][1], false))
            gs_pool_defer(pool, remove_variable, settings[i][0]);
}
