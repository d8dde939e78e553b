// A data set in memory, in canonical order: by the hash of the group, then by ID.
// A rank holds the groups whose hash it owns, so the order never depends on the rank count.
#pragma once

#include "mpi/data/source.h"
#include "src/base/table.h"

typedef struct {
    gs_columns calendar;
    int64_t width;
    int64_t count;        // on this rank
    int64_t first, total; // this rank's first global index, and the count over all ranks
    gs_meter *meters;
    float *values; // [count][width]
} gs_dataset;

// Each block's rows, moved to the ranks that own their groups.
gs_source gs_source_to_owners(gs_pool *pool, const gs_source *source);

// Reads a whole source whose rows already come to their owners, and sorts it in place.
// A meter that is repeated exactly counts once; any other repeat, or no meter at all, is refused.
gs_status gs_dataset_gather(gs_job *job, gs_pool *pool, const gs_source *owned, gs_dataset *data);

// Both of the above.
gs_status gs_dataset_collect(gs_job *job, gs_pool *pool, const gs_source *source, gs_dataset *data);

// Not collective. Serves the data set, which must outlive the source, in copied blocks.
gs_source gs_dataset_source(gs_pool *pool, const gs_dataset *data, const char *name);

// Not collective. The learners' view, with the labels as targets.
gs_table gs_dataset_table(gs_pool *pool, const gs_dataset *data);
