// A run of hours must not end on an output that could never be written, nor overwrite an input
// or a file of another kind.
#pragma once

#include "mpi/api/operation.h"

// Collective. Checks every GS_OUTPUT_PATH option that the user gave.
gs_status gs_check_outputs(gs_call *call);
// Not collective. After a command that makes a data set. Its tables are the input of other
// commands, so only the option that wrote one may replace it.
void gs_protect_readings(gs_call *call);
// Not collective. Whether any output is - or /dev/stdout.
bool gs_writes_standard_output(gs_call *call);
