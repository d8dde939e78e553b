// The report of train, evaluate, score and explain.
#pragma once

#include "mpi/inspect/inspection.h"
#include "mpi/report/performance.h"

// Collective. The inspection has had both its steps. `performance` is null without labels.
gs_status gs_report_write(gs_job *job, const char *path, const char *title,
                          const gs_inspection *inspection, const gs_performance *performance);

// Not collective. Null unless a model scored meters that it was trained on.
const char *gs_training_meters_warning(gs_pool *pool, const gs_inspection *inspection);
