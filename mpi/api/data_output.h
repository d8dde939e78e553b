// The last step of the operations that make a data set.
#pragma once

#include "mpi/api/operation.h"
#include "mpi/store/dataset_writer.h"

// Collective. Writes the source, and puts what the file holds in the result. `outline` may be null.
gs_status gs_call_add_data_set(gs_call *call, const gs_source *source, const gs_outline *outline,
                               const char *path);
