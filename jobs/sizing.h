// Before a job reads its input: will it fit in memory? Every function is collective.
//
// They refuse a job that cannot fit, with the number of nodes that it needs. A dry run only
// reports the estimate, and the command should then end.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/model/preset.h"

#define GS_DRY_RUN_OPTION(offset)                                                                  \
    { "dry-run", GS_FLAG, offset, .help = "estimate the memory that each rank needs, and stop" }

gs_status gs_size_training(gs_call *call, const gs_setup *setup, const gs_source *readings,
                           bool dry_run);
gs_status gs_size_scoring(gs_call *call, const gs_source *readings, bool dry_run);
// For a command that holds all the readings.
gs_status gs_size_holding(gs_call *call, const gs_source *readings);
