#include "mpi/input/unnamed_rows.h"

#include "mpi/data/dataset.h"
#include "src/base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Equal rows then meet on one rank, and sort by label. Until they are named, `key` holds any group
// that the table gives them.
static gs_status group_by_content(gs_job *job, void *self, gs_block *block) {
    (void)job, (void)self;
    for (gs_meter *meter = block->meters; meter < block->meters + block->count; meter++) {
        meter->key = meter->group == meter->key ? 0 : meter->group;
        meter->group = meter->content;
        snprintf(meter->id, sizeof meter->id, "%d %016" PRIx64 " %" PRIx64, meter->label,
                 meter->key, meter->origin);
    }
    return GS_OK;
}

gs_status gs_name_rows(gs_job *job, gs_pool *pool, gs_source *source) {
    const gs_source grouped = gs_source_filter(pool, source, group_by_content, NULL);
    gs_dataset *rows = GS_NEW(pool, gs_dataset, 1);
    GS_TRY(gs_dataset_collect(job, pool, &grouped, rows));
    for (int64_t i = 0, occurrence = 0; i < rows->count; i++) {
        gs_meter *meter = &rows->meters[i];
        occurrence = i && meter[-1].content == meter->content ? occurrence + 1 : 1;
        memset(meter->id, 0, sizeof meter->id);
        snprintf(meter->id, sizeof meter->id, "row-%016" PRIx64 "-%" PRId64, meter->content,
                 occurrence);
        const uint64_t given_group = meter->key;
        meter->key = gs_hash_text(meter->id);
        meter->group = given_group ? given_group : meter->key;
    }
    *source = gs_dataset_source(pool, rows, source->name);
    return GS_OK;
}
