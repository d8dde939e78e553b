// Columns of --customers as the user wrote them, to be copied to a list. Both are collective.
#pragma once

#include "mpi/job/job.h"
#include "src/options/options.h"

typedef struct {
    gs_list names;
    const char **cells; // [meter][names.count], with empty texts for a meter that the table lacks
} gs_customer_texts;

// Fills in the cells of the columns that `texts` names, for each of the meters' keys.
gs_status gs_customer_texts_read(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const uint64_t *keys, int64_t count, gs_customer_texts *texts);
// The same for the columns of --carry. There are none without it.
gs_status gs_carried_texts_read(gs_job *job, gs_pool *pool, const gs_options *options,
                                const uint64_t *keys, int64_t count, gs_customer_texts *texts);
