// The report of `compare`.
#pragma once

#include "jobs/comparison_table.h"

// Collective. For each table, its figures and the contenders' curves laid over one another.
gs_status gs_report_comparison(gs_call *call, const char *path, const gs_comparison_table *tables,
                               int count);
