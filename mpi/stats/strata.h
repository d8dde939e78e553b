// Exact stratified draws of groups, such as the meters of a fold.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/table.h"

// The rows' groups in a random order, class by class. A group with any thief is a thief.
typedef struct {
    int64_t groups[2]; // honest, and thieves, over all ranks
    bool mixed;        // some groups hold both classes, as households with a few tampered days do
    bool *thief;       // for each row: its group's class
    int64_t *position; // for each row: its group's place within that class
} gs_strata;

// Collective. The order follows from `stream` and the groups' keys alone.
gs_strata gs_strata_shuffle(gs_pool *pool, gs_comm *comm, const gs_rows *rows, uint64_t stream);

// Not collective. The count of the rarer class. Mixed groups bring honest rows with them, so with
// those the honest groups are no limit.
int64_t gs_strata_rarest(const gs_strata *strata);

// Not collective. Parts the rows into a share of each class, and the rest. A class of two groups or
// more lands on both sides, unless the share is 0 or 1.
void gs_strata_cut(gs_pool *pool, const gs_rows *rows, const gs_strata *strata, double share,
                   gs_rows *taken, gs_rows *rest);
// Not collective. Parts the rows into fold `fold` of `folds`, and the rest.
void gs_strata_fold(gs_pool *pool, const gs_rows *rows, const gs_strata *strata, int fold,
                    int folds, gs_rows *taken, gs_rows *rest);

// Collective. Of the rows: the honest, and the thieves.
void gs_count_classes(gs_comm *comm, const gs_rows *rows, int64_t counts[2]);
