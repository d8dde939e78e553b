// What a file is, judged by its content. Its name has no say.
#pragma once

#include "mpi/job/job.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_hdf5, has_inspections;
    const char *kind;  // "model", "checkpoint" or "data set"; null for any other file
    uint64_t checksum; // the one that users see; 0 if the file has none
    int version;       // of the format
} gs_file_identity;

// Not collective. It fails only if the disk does: an absent or damaged file just has no kind.
gs_status gs_identify_file(gs_pool *pool, const char *path, gs_file_identity *found,
                           gs_error *error);
// Collective. The same for each path, as rank 0 finds it, but without the kind.
gs_status gs_identify_files(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                            const gs_file_identity **found);
