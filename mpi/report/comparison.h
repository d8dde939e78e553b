// The report of `compare`.
#pragma once

#include "mpi/study/compare.h"

// Collective. For each table, its figures and the contenders' curves laid over one another.
gs_status gs_report_comparison(gs_job *job, const char *path, const char *input_name,
                               const gs_contest *contest);
