// A result table as CSV.
#pragma once

#include "mpi/job/job.h"
#include "src/base/result_table.h"

// Collective. The header, then all ranks' rows in rank order. The path may be a stream.
gs_status gs_write_table(gs_job *job, const char *path, const gs_result_table *table);
