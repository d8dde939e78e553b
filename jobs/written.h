// The last step of the commands that make a data set.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/store/dataset_writer.h"

// Collective. Writes the source to -o, and reports what the file holds. `outline` may be null.
gs_status gs_write_output_data(gs_call *call, const gs_source *source, const gs_outline *outline);
