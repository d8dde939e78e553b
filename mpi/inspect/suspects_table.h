// The list of suspects as a table. docs/inspection-lists.md gives its columns.
#pragma once

#include "mpi/inspect/inspection.h"
#include "src/base/result_table.h"

// Collective. The inspection has had both its steps, and must outlive the table.
gs_status gs_suspects_table(gs_job *job, gs_pool *pool, const gs_inspection *inspection,
                            gs_result_table *table);
