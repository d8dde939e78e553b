// The files that the user's paths stand for.
#pragma once

#include "mpi/files/typed_table.h"
#include "mpi/job/job.h"
#include "src/text/cell.h"

enum { GS_MOST_FILES = 1 << 20 };

typedef struct {
    const char *path;
    int64_t size;
    const char *below;           // the end of the path, after the folder that the user named
    const gs_typed_table *table; // null unless it is one of the job's, in memory
} gs_listed_file;

// Collective; only one rank looks at the file system. A folder stands for the CSV or Parquet files
// in it and below it, in order of name, without the file `other` (which may be null). So does a zip
// archive, in its own order.
gs_status gs_list_files(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                        const char *other, gs_listed_file **files, int64_t *count);

// Not collective. The name of a file or folder, without its parents and endings such as .csv.gz.
gs_cell gs_file_stem(const char *path);

// Not collective. The first path, and how many more there are, for messages.
const char *gs_name_of_paths(gs_pool *pool, const char *const *paths, int count);
