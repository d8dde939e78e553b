// A source in the canonical order of dataset.h, without holding it in memory.
#pragma once

#include "mpi/data/source.h"

// Collective. Repeats are settled as gs_dataset_gather settles them. `visit` is shown each of this
// rank's meters once, in blocks without values. `folder` is that of --scratch, or null.
gs_status gs_source_sort(gs_job *job, gs_pool *pool, const gs_source *source, const char *folder,
                         gs_block_filter visit, void *self, gs_source *sorted);
