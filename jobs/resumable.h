// --checkpoint for the commands that train on a sample.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/model/checkpoint.h"
#include "mpi/model/training_set.h"

// Collective. The checkpoint belongs to this command, with these options, on this data.
// `own_options` describes call->own, and is null if none of those decides the result.
gs_status gs_begin_resumable(gs_call *call, const char *command, const gs_option *own_options,
                             const gs_training_set *sample, gs_checkpoint **checkpoint);
