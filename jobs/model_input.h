// The start of every command whose arguments are MODEL INPUT...
#pragma once

#include "jobs/cli/command.h"
#include "mpi/model/scoring.h"

// Both are collective, and put the model's checksum in the call's result.
gs_status gs_model_argument_read(gs_call *call, gs_model **model);
gs_status gs_model_input_open(gs_call *call, gs_scoring **scoring);
