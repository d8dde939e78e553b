// What `info` says about a model or a checkpoint.
#pragma once

#include "jobs/cli/command.h"

// Collective. Verifies the file, prints its description and fills the call's result.
gs_status gs_describe_model(gs_call *call, const char *path);
