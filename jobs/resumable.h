// --checkpoint for the commands that train on a sample.
#pragma once

#include "command.h"
#include "pipeline/checkpoint.h"
#include "pipeline/sample.h"

// Collective. The checkpoint belongs to this command, with these options, on this data.
// `own_options` describes call->own, and is null if none of those decides the result.
gs_status gs_begin_resumable(gs_call *call, const char *command, const gs_option *own_options,
                             const gs_sample *sample, gs_checkpoint **checkpoint);
