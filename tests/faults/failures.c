// Makes calls of a repeated command fail on the rank GRIDSIFT_FAULTY_RANK. Those that count are the
// program's allocations, and the system calls on files in the working folder, whichever library
// makes them.
//
//   GRIDSIFT_LOG_CALLS=1        logs each call's name and a hash of its stack, in .calls
//   GRIDSIFT_FAIL=N             fails call N, counted from 0
//   GRIDSIFT_KILL=N             raises SIGKILL in place of call N
//   GRIDSIFT_FAIL_IN_COPIES=1   fails each allocation that .chosen lists, in a fork of the rank.
//                               .outcomes gets what the fork printed, and how it left the outputs.
//   GRIDSIFT_STOP_AT=N          raises SIGUSR1 once N files are in place
#include "src/base/random.h"
#include "tests/faults/probe.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <mpi.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FILES = 1024 };

static long calls, next_chosen;
static FILE *call_log, *chosen;
static bool is_faulty, is_copy, was_written[MOST_FILES];

void begin_counting_calls(void) {
    calls = 0;
    next_chosen = -1;
    is_faulty = own_rank() == environment_number("GRIDSIFT_FAULTY_RANK", -1);
    call_log = is_faulty && getenv("GRIDSIFT_LOG_CALLS") ? fopen(".calls", "w") : NULL;
    chosen = is_faulty && getenv("GRIDSIFT_FAIL_IN_COPIES") ? fopen(".chosen", "r") : NULL;
}

void end_counting_calls(void) {
    is_faulty = false;
    if (call_log)
        fclose(call_log);
    if (chosen)
        fclose(chosen);
}

static void log_call(const char *name) {
    void *stack[64];
    const size_t bytes = (size_t)backtrace(stack, 64) * sizeof *stack;
    fprintf(call_log, "%s %lx\n", name, (unsigned long)gs_hash(stack, bytes, 0));
}

static bool is_to_fail(const char *name, int cause) {
    if (call_log)
        log_call(name);
    if (calls == environment_number("GRIDSIFT_KILL", -1))
        raise(SIGKILL);
    if (calls++ != environment_number("GRIDSIFT_FAIL", -1))
        return false;
    dprintf(STDERR_FILENO, "injected a failure of %s\n", name);
    errno = cause;
    return true;
}

static bool is_chosen(long call) {
    for (char line[32]; chosen && next_chosen < call;)
        next_chosen = fgets(line, sizeof line, chosen) ? strtol(line, NULL, 10) : LONG_MAX;
    return next_chosen == call;
}

static void log_outcome(FILE *log, int status) {
    glob_t outputs;
    struct stat file;
    fprintf(log, "ended %d", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    glob("output*", 0, NULL, &outputs);
    for (size_t i = 0; i < outputs.gl_pathc; i++)
        if (stat(outputs.gl_pathv[i], &file) == 0)
            fprintf(log, " %s:%ld:%ld%09ld", outputs.gl_pathv[i], (long)file.st_size,
                    (long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    fputc('\n', log);
    globfree(&outputs);
}

// A failed allocation ends the job without a word to the other ranks. So a fork can take it, and
// one run can try thousands.
static bool become_copy(void) {
    FILE *log = fopen(".outcomes", "a");
    if ((is_copy = fork() == 0))
        return dup2(fileno(log), STDERR_FILENO) >= 0;
    int status;
    wait(&status);
    log_outcome(log, status);
    fclose(log);
    return false;
}

static bool allocation_fails(void) {
    return is_faulty && !is_copy &&
           (is_to_fail("allocation", ENOMEM) || (is_chosen(calls - 1) && become_copy()));
}

static bool file_call_fails(const char *name, int file) {
    if (!is_faulty || file <= STDERR_FILENO)
        return false;
    char link[32], folder[PATH_MAX], path[PATH_MAX] = {0};
    was_written[file % MOST_FILES] |= strstr(name, "write") != NULL;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && getcwd(folder, sizeof folder) &&
           !strncmp(path, folder, strlen(folder)) && is_to_fail(name, EIO);
}

PROBE(void *, malloc, (size_t size)) {
    return allocation_fails() ? NULL : real_malloc(size);
}

PROBE(void *, calloc, (size_t count, size_t size)) {
    return allocation_fails() ? NULL : real_calloc(count, size);
}

PROBE(void *, realloc, (void *block, size_t size)) {
    return allocation_fails() ? NULL : real_realloc(block, size);
}

PROBE(int, MPI_Abort, (MPI_Comm comm, int status)) {
    if (is_copy)
        _exit(status);
    return real_MPI_Abort(comm, status);
}

PROBE(int, usleep, (useconds_t microseconds)) {
    return is_copy ? 0 : real_usleep(microseconds);
}

// Ranks that wait for the faulty one, or for the next command, would spin.
STAND_IN(int, sched_yield, (void)) {
    return getenv("GRIDSIFT_REPEAT") ? real_usleep(100) : (int)syscall(SYS_sched_yield);
}

STAND_IN(int, open, (const char *path, int flags, ...)) {
    va_list rest;
    va_start(rest, flags);
    const int file = openat(AT_FDCWD, path, flags, flags & O_CREAT ? va_arg(rest, int) : 0);
    va_end(rest);
    if (file < 0 || !file_call_fails("open", file))
        return file;
    syscall(SYS_close, file);
    if (flags & O_EXCL)
        unlinkat(AT_FDCWD, path, 0);
    errno = EIO;
    return -1;
}

// A network file system may report a failed write only here.
STAND_IN(int, close, (int file)) {
    const bool fails =
        file >= 0 && was_written[file % MOST_FILES] && file_call_fails("close", file);
    was_written[abs(file) % MOST_FILES] = false;
    return (int)syscall(SYS_close, file) | -fails;
}

#define FILE_CALL(type, name, system_call, parameters, ...)                                        \
    STAND_IN(type, name, parameters) {                                                             \
        return file_call_fails(#name, file) ? -1 : (type)syscall(system_call, __VA_ARGS__);        \
    }

FILE_CALL(ssize_t, read, SYS_read, (int file, void *to, size_t size), file, to, size)
FILE_CALL(ssize_t, pread, SYS_pread64, (int file, void *to, size_t size, off_t at), file, to, size,
          at)
FILE_CALL(ssize_t, write, SYS_write, (int file, const void *from, size_t size), file, from, size)
FILE_CALL(ssize_t, pwrite, SYS_pwrite64, (int file, const void *from, size_t size, off_t at), file,
          from, size, at)
FILE_CALL(int, ftruncate, SYS_ftruncate, (int file, off_t size), file, size)
FILE_CALL(int, fallocate, SYS_fallocate, (int file, int mode, off_t at, off_t size), file, mode, at,
          size)
FILE_CALL(int, fsync, SYS_fsync, (int file), file)

PROBE(int, rename, (const char *from, const char *to)) {
    static long renamed;
    if (++renamed == environment_number("GRIDSIFT_STOP_AT", -1))
        raise(SIGUSR1);
    return is_faulty && is_to_fail("rename", EIO) ? -1 : real_rename(from, to);
}
