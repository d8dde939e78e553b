#include "mpi/api/local_mpirun.h"

#include "src/base/numeric.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ESCAPE = '%' };

// Seeing these, mpirun would spread the ranks over a batch job's nodes, or join another MPI job.
static const char HIDDEN[] = "@(SLURM_!(MEM_PER_*|CPUS_ON_NODE=*)|PBS_*|LSB_*|PE_HOSTFILE=*|PMI_*|"
                             "PMIX_!(MCA_*|INSTALL_PREFIX=*)|HYDRA_*|OMPI_MCA_@(plm|ras)*)";

// Each MPI ignores the others' variables, whereas it would refuse their options.
static char *const SETTINGS[] = {
    "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
    // Two commands at once would be bound to the same cores, and would spin while they wait.
    "OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none",
    "OMPI_MCA_mpi_yield_when_idle=1",
    // One machine needs no network and no ssh.
    "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_plm_rsh_agent=/bin/sh",
    "PRTE_MCA_plm_ssh_agent=/bin/sh",
    // UCX, where MPI is linked with it, takes 0.4 s to set hooks that only a network needs.
    "UCX_MEM_EVENTS=no",
    // Once a rank has died, the others have nothing to save.
    "OMPI_MCA_odls_base_sigkill_timeout=0"};

static bool is_overridden(const char *variable) {
    for (int i = 0; i < GS_COUNT(SETTINGS); i++)
        if (!strncmp(variable, SETTINGS[i], strcspn(SETTINGS[i], "=") + 1))
            return true;
    return false;
}

static int count_words(char *const *words) {
    int count = 0;
    while (words[count])
        count++;
    return count;
}

char **gs_environment_for_mpirun(gs_pool *pool, char *const *given) {
    char **kept = GS_NEW(pool, char *, count_words(given) + GS_COUNT(SETTINGS) + 1);
    char **next = mempcpy(kept, SETTINGS, sizeof SETTINGS);
    for (char *const *variable = given; *variable; variable++)
        if (fnmatch(HIDDEN, *variable, FNM_EXTMATCH) && !is_overridden(*variable))
            *next++ = *variable;
    return kept;
}

// The mpirun of the MPI that the program was built with, unless it has moved since.
static char *mpirun_path(void) {
    char *chosen = getenv("GRIDSIFT_MPIRUN");
    return chosen ? chosen : access(GS_MPIRUN, X_OK) == 0 ? GS_MPIRUN : "mpiexec";
}

static char *word_for_ranks(gs_pool *pool, const char *word) {
    // mpirun takes a colon for the start of another program, and may drop an empty word.
    if (!*word || !strcmp(word, ":") || *word == ESCAPE)
        return gs_format(pool, "%c%s", ESCAPE, word);
    // The shell writes >(gzip) as /dev/fd/63, but mpirun passes no descriptors on.
    if (fnmatch("?(--*=|-o)/@(dev|proc/self)/fd/+([0-9])", word, FNM_EXTMATCH))
        return gs_format(pool, "%s", word);
    return gs_format(pool, "%.*s/proc/%d/fd%s", (int)strcspn(word, "/"), word, (int)getpid(),
                     strrchr(word, '/'));
}

void gs_restore_words(char **words) {
    for (char **word = words + 1; *word; word++)
        *word += **word == ESCAPE;
}

static char **command_line(gs_pool *pool, const gs_relaunch *relaunch) {
    char *program = GS_NEW(pool, char, PATH_MAX);
    char *const start[] = {mpirun_path(),
                           "-host",
                           gs_format(pool, "localhost:%d", relaunch->ranks),
                           "-n",
                           gs_format(pool, "%d", relaunch->ranks),
                           relaunch->is_this_program && realpath("/proc/self/exe", program)
                               ? program
                               : relaunch->words[0]};
    char **words = GS_NEW(pool, char *, GS_COUNT(start) + count_words(relaunch->words));
    char **next = mempcpy(words, start, sizeof start);
    for (char **word = relaunch->words + 1; *word; word++)
        *next++ = word_for_ranks(pool, *word);
    return words;
}

// mpirun answers most signals by killing its ranks before they can save. So it is kept from those
// of the terminal, and from those that Slurm sends to all of a job's processes.
static void shield_from_signals(posix_spawnattr_t *attributes) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGUSR1);
    posix_spawnattr_setsigmask(attributes, &blocked);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
}

gs_status gs_start_mpirun(const gs_relaunch *relaunch, char *variable, int log, pid_t *mpirun,
                          gs_error *error) {
    GS_SCRATCH(scratch);
    char **words = command_line(scratch, relaunch);
    const int count = count_words(relaunch->environment);
    char **environment = GS_NEW(scratch, char *, count + 2);
    memcpy(environment, relaunch->environment, count * sizeof *environment);
    environment[count] = variable;

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, log, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    shield_from_signals(&attributes);
    const int cause = posix_spawnp(mpirun, words[0], &streams, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return cause ? GS_FAIL(error, "%s: %s", words[0], strerror(cause)) : GS_OK;
}
