// The tables that give each meter one value: its area and its category. All collective.
#pragma once

#include "mpi/data/source.h"
#include "src/options/options.h"

// Gives the source's meters the areas of --areas. A meter that is not listed keeps its own.
gs_status gs_areas_join(gs_job *job, gs_pool *pool, const gs_options *options, gs_source *source);
// Leaves the meters that --categories puts outside --category out of training.
gs_status gs_categories_join(gs_job *job, gs_pool *pool, const gs_options *options,
                             gs_source *source);

// For a table at `path` that names none of the meters of `readings`.
gs_status gs_refuse_unmatched_ids(gs_job *job, const char *path, const char *readings);
