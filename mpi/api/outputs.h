// A run of hours must not end on an output that could never be written, nor overwrite an input
// or a file of another kind.
#pragma once

#include "mpi/api/operation.h"

// Collective. Checks every GS_OUTPUT_PATH option that the user gave.
gs_status gs_check_outputs(gs_call *call);
// Not collective. After a run, so that the next one knows its tables again.
void gs_mark_outputs(gs_call *call);
