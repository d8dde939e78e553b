// A text file that the ranks write together, and that appears only once complete. All collective.
#pragma once

#include "mpi/job/job.h"
#include "src/base/text_buffer.h"

typedef struct gs_text_file gs_text_file;

// Not collective. Whether text that is appended to a file of this name gets compressed.
bool gs_is_gzip_name(const char *path);

// The path may also be a stream, such as - for standard output.
gs_status gs_text_file_begin(gs_job *job, gs_pool *pool, const char *path, gs_text_file **file);
// For a table that is named as Parquet or a workbook (table_formats.h). Not collective. Without it,
// the first column is text. The kinds must outlive the file.
void gs_text_file_set_kinds(gs_text_file *file, const char *kinds);
// Adds every rank's text, in rank order, and empties it.
gs_status gs_text_file_append(gs_job *job, gs_text_file *file, gs_text *text);
// For shares too large to hold as text: claims room for `size` bytes a rank, in rank order, to be
// filled by any number of gs_text_file_put calls, the same number on every rank. Not for gzip,
// nor for a stream.
void gs_text_file_claim(gs_job *job, gs_text_file *file, int64_t size);
gs_status gs_text_file_put(gs_job *job, gs_text_file *file, gs_text *text);
gs_status gs_text_file_commit(gs_job *job, gs_text_file *file);

// Begin, append and commit.
gs_status gs_write_text(gs_job *job, const char *path, gs_text *text);
