#include "jobs/cli/launch.h"

#include "jobs/cli/console.h"
#include "mpi/comm/launcher.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cpu_set_t allowed_cores;

// As it loads, OpenBLAS starts a thread with a large buffer for each core, and hangs if a limit on
// memory refuses one. No variable can be set that early, so it is shown a single core.
static void hide_cores(void) {
    cpu_set_t current = {0};
    CPU_SET(sched_getcpu(), &current);
    if (sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) == 0)
        sched_setaffinity(0, sizeof current, &current);
}

// These run before and after the constructors of all libraries.
static void (*const before_libraries)(void)
    __attribute__((section(".preinit_array"), used)) = hide_cores;

__attribute__((constructor)) static void show_cores(void) {
    sched_setaffinity(0, sizeof allowed_cores, &allowed_cores);
}

void gs_launch_prepare(int argc, char **argv) {
    // ROMIO writes large arrays several times as fast as Open MPI's own I/O, and reports failures.
    // That one stays as the second choice, since many builds have no ROMIO.
    setenv("OMPI_MCA_io_ompio_priority", "1", false);
    // HDF5 1.12.0 can be told in no other way.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", false);
    // Each line shows at once, and in its order among the notes.
    setvbuf(stdout, NULL, _IOLBF, 0);
    // A file past the size limit then fails to write, and gets a message.
    signal(SIGXFSZ, SIG_IGN);
    // Caught from the start, since a job can be signalled while it still starts or reads.
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "--checkpoint") || !strncmp(argv[i], "--checkpoint=", 13))
            gs_catch_stop_signals();
}

#ifdef OPEN_MPI
#define SRUN_PLUGIN "pmix"
#else
#define SRUN_PLUGIN "pmi2"
#endif

gs_status gs_launch_check(const gs_comm *world, gs_error *error) {
    const gs_launcher launcher = gs_find_launcher();
    if (world->size > 1 || launcher.processes < 2)
        return GS_OK;
    const bool by_srun = launcher.kind == GS_BY_SRUN;
    return GS_FAIL(error, "%s started %" PRId64 " separate copies, not one MPI job; %s",
                   by_srun ? "srun" : "mpirun", launcher.processes,
                   by_srun ? "add --mpi=" SRUN_PLUGIN " to srun"
                           : "use the one of gridsift's own MPI, " GS_MPIRUN);
}
