// The binned copy of all ranks' training rows, from which any rank can grow any tree.
#pragma once

#include "mpi/train/stage.h"
#include "src/forest/plan.h"

// Collective. The table is held once a node, and the ranks destroy `pool` together. Rows beyond
// --forest-table are sampled by key, the rare class first. For scanning, all columns share one set
// of bins, since a window's feature stands for many of them.
gs_status gs_share_forest_table(gs_job *job, gs_pool *pool, const gs_training *training,
                                bool for_scanning, gs_forest_table *table);

// Not collective. Samples by key: `thief_share` of the rows whose target is 1, and `honest_share`
// of the others.
gs_rows gs_sample_by_class(gs_pool *pool, const gs_rows *rows, uint64_t stream, double honest_share,
                           double thief_share);

enum { GS_BYTES_BESIDE_BINS = 12 }; // in a row of the table

// Not collective. Each rank keeps a copy of its own while the node's copies fit in `room`: shared
// memory gets no huge pages, and trees grow on it at little over half the speed.
static inline bool gs_ranks_copy_table(double bytes, int64_t ranks_a_node, double room) {
    return bytes * (double)ranks_a_node <= room;
}
