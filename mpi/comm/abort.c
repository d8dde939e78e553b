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

void gs_abort(const char *format, ...) {
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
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
    fprintf(stderr, "gridsift: %s\n", error.message);
    if (size > 1) {
        usleep(100000); // an abort can overtake the launcher's forwarding of the message
        MPI_Abort(MPI_COMM_WORLD, GS_FAILED);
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

void gs_abort_on_file_error(const char *path, const char *temporary) {
    written_path = path;
    written_temporary = temporary;
    MPI_Errhandler handler;
    MPI_File_create_errhandler(abort_writing, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler); // which files inherit as they are opened
    MPI_Errhandler_free(&handler);
}
