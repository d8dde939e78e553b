#include "mpi/comm/abort.h"

#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// MPI hands an error handler no data of its own.
static const char *written_path, *written_temporary;
static const gs_comm *running;
static void (*last_words)(void *self, const char *message);
static void *last_words_self;

static void abort_out_of_memory(double bytes) {
    gs_abort("out of memory: a rank asked for %.0f MB more; use more nodes, or ask for more memory",
             bytes / 1e6 + 0.5);
}

void gs_abort_prepare(const gs_comm *comm, void (*say)(void *self, const char *message),
                      void *self) {
    running = comm;
    last_words = say;
    last_words_self = self;
    gs_on_out_of_memory(abort_out_of_memory);
}

void gs_abort(const char *format, ...) {
    const int rank = running ? running->rank : 0;
    // Another rank's abort comes as this signal. Caught, it would only cut the wait below short.
    signal(SIGTERM, SIG_DFL);
    // Ranks often fail together. Higher ones wait longer, so that the first abort silences them.
    for (int rest = rank; rest; rest /= 2)
        usleep(700000 + 150000 * (rank % 2));
    gs_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (last_words)
        last_words(last_words_self, error.message);
    if (running && running->size > 1) {
        usleep(100000); // an abort can overtake the launcher's forwarding of the message
        MPI_Abort(running->handle, GS_FAILED);
    }
    _Exit(GS_FAILED);
}

static void abort_writing(MPI_File *file, int *code, ...) {
    (void)file;
    // ROMIO calls a full disk a mere I/O error, but leaves errno as it was.
    const int full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? errno : 0;
    char cause[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, cause, &length);
    unlink(written_temporary);
    gs_abort("%s: cannot write it: %s", written_path, full ? strerror(full) : cause);
}

static void restore_file_handler(void *handler) {
    MPI_File_set_errhandler(MPI_FILE_NULL, *(MPI_Errhandler *)handler);
    MPI_Errhandler_free(handler);
}

void gs_abort_on_file_error(gs_pool *pool, const char *path, const char *temporary) {
    written_path = path;
    written_temporary = temporary;
    MPI_Errhandler handler, *of_host = GS_NEW(pool, MPI_Errhandler, 1);
    MPI_File_get_errhandler(MPI_FILE_NULL, of_host);
    gs_pool_defer(pool, restore_file_handler, of_host);
    MPI_File_create_errhandler(abort_writing, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler); // which files inherit as they are opened
    MPI_Errhandler_free(&handler);
}
