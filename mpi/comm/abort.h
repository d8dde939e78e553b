// For failures that the ranks cannot agree on: one message, and the whole job ends with status 1.
// Nothing here is collective.
#pragma once

#include "src/base/error.h"

_Noreturn void gs_abort(const char *format, ...) GS_PRINTF(1);

// From now on, a failure of MPI-IO removes `temporary` and ends the job as a failure to write
// `path`. Both must last as long as MPI has the file open.
void gs_abort_on_file_error(const char *path, const char *temporary);
