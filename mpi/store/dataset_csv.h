// The wide CSV half of gs_dataset_write.
#pragma once

#include "mpi/store/dataset_writer.h"

// Collective. The ranks agree on the outline's parts, and `census` starts zeroed.
gs_status gs_dataset_write_csv(gs_job *job, const char *path, const gs_source *source,
                               const gs_outline *outline, gs_census *census);
