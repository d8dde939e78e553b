// A table of text of which each rank holds a run of rows, written in pieces of bounded size.
#pragma once

#include "mpi/files/text_file.h"

// Appends row `row` of this rank's. It may be asked twice, and must give the same text.
typedef void (*gs_row_writer)(const void *self, int64_t row, gs_text *text);

// Collective. The header, then all ranks' rows in rank order. The path may be a stream.
// `kinds` are as for gs_text_file_set_kinds.
gs_status gs_write_rows(gs_job *job, const char *path, const char *header, const char *kinds,
                        int64_t count, gs_row_writer add_row, const void *self);
