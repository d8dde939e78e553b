// suspects.csv. docs/inspection-lists.md gives its columns.
#pragma once

#include "mpi/inspect/leads.h"

// Collective.
gs_status gs_suspects_write(gs_job *job, const char *path, const gs_suspects *suspects,
                            const gs_leads *own);
