// The files that the user's paths stand for.
#pragma once

#include "mpi/job/job.h"

enum { GS_MOST_FILES = 1 << 20 };

typedef struct {
    const char *path;
    int64_t size;
} gs_listed_file;

// Collective; only one rank looks at the file system. A folder stands for the CSV files in it and
// below it, in order of name, without the file `other` (which may be null). So does a zip archive,
// in its own order.
gs_status gs_list_files(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                        const char *other, gs_listed_file **files, int64_t *count);
