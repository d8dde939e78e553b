// A result table as CSV.
#pragma once

#include "mpi/files/text_file.h"
#include "src/base/result_table.h"

// Collective. The header, then all ranks' rows in rank order. The path may be a stream.
gs_status gs_write_table(gs_job *job, const char *path, const gs_result_table *table);

// Both are collective, for a table that is made piece by piece. gs_text_file_commit ends it.
gs_status gs_table_file_begin(gs_job *job, gs_pool *pool, const char *path,
                              const gs_result_table *table, gs_text_file **file);
gs_status gs_table_file_append(gs_job *job, gs_text_file *file, const gs_result_table *table);
