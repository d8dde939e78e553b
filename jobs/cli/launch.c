#include "jobs/cli/launch.h"

#include "mpi/job/environment.h"
#include "mpi/job/signals.h"

#include <cblas.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_launcher(void) {
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK");
}

void gs_launch_prepare(int argc, char **argv) {
    // ROMIO writes large arrays several times as fast as Open MPI's own I/O, and reports failures.
    setenv("OMPI_MCA_io", "^ompio", false);
    if (!has_launcher()) {
        // Alone, there is no network to probe and no helper daemon to start: 40 ms, not 400.
        setenv("OMPI_MCA_pml", "ob1", false);
        setenv("OMPI_MCA_btl", "self", false);
        setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
        // Lone runs would all share one session folder, and remove it under each other.
        setenv("OMPI_MCA_orte_create_session_dirs", "0", false);
        // Open MPI would otherwise look for srun's process manager, even for a step of one task.
        unsetenv("SLURM_STEP_ID");
    }
    // Ranks fill the cores, and a threaded sum would depend on the thread count.
    openblas_set_num_threads(1);
    // A file past the size limit then fails to write, and gets a message.
    signal(SIGXFSZ, SIG_IGN);
    // Caught from the start, since a job can be signalled while it still starts or reads.
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "--checkpoint") || !strncmp(argv[i], "--checkpoint=", 13))
            gs_catch_stop_signals();
}

// In `srun -n 8 --pty bash` one task alone reads what the user types.
static bool typed_in_srun_shell(void) {
    return getenv("SLURM_PTY_PORT") && gs_environment_number("SLURM_TASK_PID") != getpid();
}

gs_status gs_launch_check(gs_error *error) {
    const int64_t tasks = gs_environment_number("SLURM_STEP_NUM_TASKS");
    if (has_launcher() || tasks < 2 || typed_in_srun_shell())
        return GS_OK;
    return GS_FAIL(
        error, "srun started %" PRId64 " separate copies, not one MPI job; add --mpi=pmix to srun",
        tasks);
}

bool gs_launch_is_first_copy(void) {
    if (has_launcher())
        return !gs_environment_number("OMPI_COMM_WORLD_RANK") &&
               !gs_environment_number("PMIX_RANK");
    return !gs_environment_number("SLURM_PROCID");
}
