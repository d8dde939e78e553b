// For failures that the ranks cannot agree on: one message, and the whole job ends with status 1.
// Nothing here is collective.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/error.h"

// Names the ranks that an abort ends, and who gets its message. Both must last until the next call,
// and both may be null. From here on, running out of memory aborts.
void gs_abort_prepare(const gs_comm *comm, void (*say)(void *self, const char *message),
                      void *self);

_Noreturn void gs_abort(const char *format, ...) GS_PRINTF(1);

// In files that are opened while the pool lasts, a failure of MPI-IO removes `temporary` and ends
// the job as a failure to write `path`. Both must last as long as MPI has the file open.
void gs_abort_on_file_error(gs_pool *pool, const char *path, const char *temporary);
