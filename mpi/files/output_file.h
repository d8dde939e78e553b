// A file that appears under its name only once it is complete.
#pragma once

#include "mpi/job/job.h"

typedef struct {
    const char *path;      // as the user gave it, for messages
    const char *target;    // with links followed
    const char *temporary; // write here; it exists, and is empty
    int claim;             // on rank 0, until the commit: a descriptor that marks it as in use
} gs_output_file;

// Collective. If the pool goes first, so does the temporary file, and the old output stays.
// Also removes the temporary files that killed runs left for this output.
gs_status gs_output_begin(gs_job *job, gs_pool *pool, const char *path, gs_output_file **file);
// On rank 0, for a library that locks the whole file as it writes. That then marks it as in use.
void gs_output_unlock(const gs_output_file *file);
// Collective, after every rank has closed the temporary file: syncs it, then renames it.
gs_status gs_output_commit(gs_job *job, gs_output_file *file);

// Collective. Fails now if the path could not be written later, or is one of the inputs.
gs_status gs_output_check(gs_job *job, const char *path, const char *const *inputs,
                          int input_count);
// Not collective. Whether the path is - or /dev/stdout.
bool gs_is_standard_output(const char *path);
// Not collective. Whether the path is a terminal, a pipe or the like, which cannot be replaced.
bool gs_is_stream(const char *path);
// Collective. The same for rank 0, which has the user's streams.
bool gs_output_is_stream(gs_job *job, const char *path);
// Not collective. Fails with the cause that errno gives.
gs_status gs_cannot_write(const char *path, gs_error *error);
