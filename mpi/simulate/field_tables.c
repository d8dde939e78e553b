#include "mpi/simulate/field_tables.h"

#include "mpi/files/text_file.h"
#include "src/base/random.h"

gs_fieldwork *gs_fieldwork_for(gs_pool *pool, const char *const *paths, const gs_columns *period,
                               uint64_t seed) {
    if (!paths[GS_INSPECTIONS] && !paths[GS_EVENTS] && !paths[GS_CUSTOMERS])
        return NULL;
    gs_fieldwork *work = GS_NEW(pool, gs_fieldwork, 1);
    *work = (gs_fieldwork){*period, gs_stream(seed, "fieldwork", 0), paths[GS_INSPECTIONS],
                           paths[GS_EVENTS]};
    return work;
}

static gs_status pass_over(gs_job *job, void *self, gs_block *block) {
    (void)job, (void)self, (void)block;
    return GS_OK;
}

gs_status gs_field_tables_write(gs_job *job, gs_fieldwork *work, const gs_source *source,
                                const char *const *paths) {
    if (!work)
        return GS_OK;
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    gs_text tables[GS_FIELD_TABLES];
    for (int t = 0; t < GS_FIELD_TABLES; t++) {
        tables[t] = (gs_text){.pool = scratch};
        if (job->comm->rank == 0)
            gs_text_add(&tables[t], "%s\n", gs_field_headers[t]);
    }
    work->tables = tables;
    const gs_status status = gs_source_scan(job, source, pass_over, NULL);
    work->tables = NULL;
    GS_TRY(status);
    for (int t = 0; t < GS_FIELD_TABLES; t++)
        if (paths[t])
            GS_TRY(gs_write_text(job, paths[t], &tables[t]));
    return GS_OK;
}
