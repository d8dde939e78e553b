#include "comm/abort.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void gs_abort(const char *format, ...) {
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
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
