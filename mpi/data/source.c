#include "mpi/data/source.h"

#include "src/base/numeric.h"

typedef struct {
    gs_source inner;
    gs_block_filter filter;
    void *self;
} filtered;

gs_status gs_source_next(gs_job *job, const gs_source *source, gs_block *block) {
    GS_TIMED(job, GS_PHASE_READ);
    *block = (gs_block){0};
    const gs_status status = source->next(job, source->self, block);
    int64_t any[] = {status != GS_OK, !block->last, job->cancellable && gs_stop_requested(job)};
    gs_max_i64(job->comm, any, GS_COUNT(any));
    block->last = !any[1];
    return any[0] ? gs_job_agree(job, status) : any[2] ? gs_job_cancel(job) : status;
}

gs_status gs_source_rewind(gs_job *job, const gs_source *source) {
    return gs_job_agree(job, source->rewind(job, source->self));
}

int64_t gs_block_rows(int64_t width) {
    return gs_max(1, GS_BLOCK_BYTES / (width * (int64_t)sizeof(float) + (int64_t)sizeof(gs_meter)));
}

gs_block gs_block_buffer(gs_pool *pool, const gs_source *source) {
    const int64_t rows = gs_block_rows(source->width), values = rows * source->width;
    return (gs_block){.count = rows,
                      .meters = GS_NEW(pool, gs_meter, rows),
                      .values = GS_NEW(pool, float, values),
                      .ends = source->has_ends ? GS_NEW(pool, gs_register_ends, rows) : NULL};
}

static gs_status next_filtered(gs_job *job, void *self, gs_block *block) {
    const filtered *source = self;
    GS_TRY(gs_source_next(job, &source->inner, block));
    return source->filter(job, source->self, block);
}

static gs_status rewind_filtered(gs_job *job, void *self) {
    return gs_source_rewind(job, &((filtered *)self)->inner);
}

gs_source gs_source_filter(gs_pool *pool, const gs_source *inner, gs_block_filter filter,
                           void *self) {
    filtered *link = GS_NEW(pool, filtered, 1);
    *link = (filtered){*inner, filter, self};
    gs_source source = *inner;
    source.roll = NULL;
    source.self = link;
    source.next = next_filtered;
    source.rewind = rewind_filtered;
    return source;
}

gs_status gs_source_scan(gs_job *job, const gs_source *source, gs_block_filter visit, void *self) {
    GS_TRY(gs_source_rewind(job, source));
    for (gs_block block = {0}; !block.last;) {
        GS_TRY(gs_source_next(job, source, &block));
        GS_TRY(gs_job_agree(job, visit(job, self, &block)));
    }
    return GS_OK;
}
