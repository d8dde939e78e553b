// How many ranks a command takes when no launcher has decided that. Not collective.
#pragma once

#include "jobs/cli/command.h"

// --ranks, or else GRIDSIFT_RANKS, or else as many as the process may use and the work keeps busy.
gs_status gs_choose_ranks(const gs_command *command, gs_call *call, int *ranks);
