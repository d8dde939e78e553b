// GRIDSIFT_REPEAT=1 starts MPI once, and then runs each line of standard input as a command. Words
// such as NAME=VALUE at its start go into the environment until it ends. The answer is a line with
// the exit status, and what the ranks printed is added to .printed. The command `host` is host.c.
//
// GRIDSIFT_BELIEVE=1 passes over the checksum of a model or checkpoint, as if a faulty writer had
// made it to match.
#include "mpi/store/state_file.h"
#include "tests/faults/probe.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WORDS = 64, RANKS_DIFFER = 99 };
static bool is_repeating;

int main(int argc, char **argv);

static int run_program(int count, char **words) {
    begin_counting_calls();
    const int status = main(count, words);
    end_counting_calls();
    return status;
}

static int run_line(char *line) {
    char *words[MOST_WORDS] = {0}, *settings[MOST_WORDS];
    int count = 1, setting_count = 0;
    for (char *word; (word = strsep(&line, " \n")) && *word;)
        if (count == 1 && strchr(word, '='))
            putenv(settings[setting_count++] = word);
        else
            words[count++] = word;
    words[0] = "gridsift";
    const bool is_host = count > 1 && !strcmp(words[1], "host");
    const int status = is_host ? run_host(words) : run_program(count, words);
    while (setting_count--)
        unsetenv(strndupa(settings[setting_count], strcspn(settings[setting_count], "=")));
    return status;
}

static void repeat_commands(void) {
    const int answers = dup(STDOUT_FILENO);
    const int printed = open(".printed", O_WRONLY | O_CREAT | O_APPEND, 0666);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    for (char line[1024];;) {
        if (own_rank() == 0 && !fgets(line, sizeof line, stdin))
            line[0] = 0;
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (!line[0])
            return;
        const int status = run_line(line);
        int range[] = {status, -status};
        MPI_Allreduce(MPI_IN_PLACE, range, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (own_rank() == 0)
            dprintf(answers, "%d\n", range[0] == -range[1] ? status : RANKS_DIFFER);
    }
}

PROBE(int, MPI_Init, (int *argc, char ***argv)) {
    if (is_repeating)
        return MPI_SUCCESS;
    const int result = real_MPI_Init(argc, argv);
    if (!(is_repeating = getenv("GRIDSIFT_REPEAT")))
        return result;
    repeat_commands();
    is_repeating = false;
    MPI_Finalize();
    exit(0);
}

PROBE(int, MPI_Finalize, (void)) {
    return is_repeating ? MPI_SUCCESS : real_MPI_Finalize();
}

PROBE(gs_status, gs_state_read,
      (gs_job * job, gs_pool *pool, const char *path, const char *kind, gs_state **state)) {
    const gs_status status = real_gs_state_read(job, pool, path, kind, state);
    return getenv("GRIDSIFT_BELIEVE") && strstr(job->error.message, "its checksum") ? GS_OK
                                                                                    : status;
}
