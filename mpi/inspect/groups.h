// Who bears the visits: the list, counted by a category of the customers.
#pragma once

#include "mpi/comm/named_counts.h"
#include "mpi/inspect/suspects.h"

typedef enum {
    GS_GROUP_CUSTOMERS,
    GS_GROUP_VISITS,
    GS_GROUP_INSPECTED,
    GS_GROUP_THIEVES
} gs_group_count;

// Collective. `column` is one of --customers. A list without a plan has its first `top` as visits.
gs_status gs_count_groups(gs_job *job, gs_pool *pool, const gs_options *options, const char *column,
                          const gs_suspects *suspects, int64_t top, gs_named_counts *groups);
// Not collective. One group's part of a count over all groups; NaN if that count is 0.
double gs_group_share(const gs_named_counts *groups, int64_t group, gs_group_count count);
