#include "mpi/inspect/groups.h"

#include "mpi/grid/customer_texts.h"

#include <math.h>
#include <string.h>

gs_status gs_count_groups(gs_job *job, gs_pool *pool, const gs_options *options, const char *column,
                          const gs_suspects *suspects, int64_t top, gs_named_counts *groups) {
    GS_SCRATCH(scratch);
    gs_customer_texts texts = {.names = {.count = 1, .items = {column}}};
    GS_TRY(gs_customer_texts_read(job, scratch, options, gs_suspect_keys(scratch, suspects),
                                  suspects->count, &texts));
    const char **names = texts.cells;
    *groups = gs_named_counts_create(pool);
    for (int64_t i = 0; i < suspects->count; i++) {
        const char *name = *names[i] ? names[i] : "(not given)";
        int64_t *counts = gs_named_count_of(groups, name, (int64_t)strlen(name))->counts;
        const int8_t label = gs_suspect_at(suspects, i)->background.label;
        counts[GS_GROUP_CUSTOMERS]++;
        counts[GS_GROUP_VISITS] +=
            suspects->visits == GS_UNSET ? suspects->first + i < top : gs_is_visited(suspects, i);
        counts[GS_GROUP_INSPECTED] += label != GS_UNKNOWN;
        counts[GS_GROUP_THIEVES] += label == GS_THIEF;
    }
    gs_named_counts_sum(job->comm, groups);
    if (groups->too_many)
        return GS_FAIL_USAGE(&job->error,
                             "%s: its column '%s' has over %d values; --group-by needs a category",
                             options->grid.customers, column, GS_MOST_NAMES);
    return GS_OK;
}

double gs_group_share(const gs_named_counts *groups, int64_t group, gs_group_count count) {
    int64_t total = 0;
    for (int64_t i = 0; i < groups->count; i++)
        total += groups->items[i].counts[count];
    return total ? (double)groups->items[group].counts[count] / (double)total : NAN;
}
