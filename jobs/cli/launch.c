#include "jobs/cli/launch.h"

#include "jobs/cli/console.h"
#include "mpi/job/environment.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void gs_launch_prepare(int argc, char **argv) {
    // ROMIO writes large arrays several times as fast as Open MPI's own I/O, and reports failures.
    setenv("OMPI_MCA_io", "^ompio", false);
    // Each line shows at once, and in its order among the notes.
    setvbuf(stdout, NULL, _IOLBF, 0);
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
    if (gs_has_launcher() || tasks < 2 || typed_in_srun_shell())
        return GS_OK;
    return GS_FAIL(
        error, "srun started %" PRId64 " separate copies, not one MPI job; add --mpi=pmix to srun",
        tasks);
}

bool gs_launch_is_first_copy(void) {
    if (gs_has_launcher())
        return !gs_environment_number("OMPI_COMM_WORLD_RANK") &&
               !gs_environment_number("PMIX_RANK");
    return !gs_environment_number("SLURM_PROCID");
}
