#include "mpi/inspect/shortlist.h"

#include "mpi/comm/exchange.h"
#include "mpi/data/row_buffer.h"
#include "mpi/inspect/sample.h"
#include "src/features/selection.h"

#include <string.h>

enum { MOST_KEPT_BYTES = 64 << 20 }; // on a rank

struct gs_shortlist {
    gs_scoring *scoring;
    gs_source feed;
    gs_row_buffer block; // the latest readings as they came, since cleaning changes them in place
    gs_row_buffer kept;
    int64_t top, rows_seen;
    gs_eligibility rule;
    bool gave_up;
    // This rank's highest probabilities. At least `top` of them reach the cutoff.
    float *best, cutoff;
    int64_t best_count;
};

static size_t row_bytes(const gs_row_buffer *buffer) {
    return (size_t)buffer->data.width * sizeof(float);
}

static void copy_row(gs_row_buffer *to, const gs_meter *meters, const float *values, int64_t row) {
    memcpy(gs_row_buffer_add(to, &meters[row]), values + row * to->data.width, row_bytes(to));
}

static gs_status copy_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    gs_shortlist *list = self;
    list->block.data.count = 0;
    for (int64_t i = 0; i < block->count && !list->gave_up; i++)
        copy_row(&list->block, block->meters, block->values, i);
    return GS_OK;
}

static bool may_reach_top(gs_shortlist *list, const gs_meter *meter, float probability) {
    if (!list->top || !(probability >= list->cutoff) ||
        gs_standing_of(list->rule, meter, probability) != GS_CANDIDATE)
        return false;
    list->best[list->best_count++] = probability;
    if (list->best_count == 2 * list->top + 1) {
        // This leaves the lower half in front.
        list->cutoff = gs_exact_quantile(list->best, list->best_count, 0.5);
        list->best_count = list->top;
        memmove(list->best, list->best + list->top + 1, (size_t)list->top * sizeof *list->best);
    }
    return true;
}

// Verdicts are on the meters' owners, and the readings on the ranks that read them.
static gs_status keep_likely(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    gs_shortlist *list = self;
    if (list->gave_up)
        return GS_OK;
    const gs_verdict *verdicts = (const void *)block->values;
    uint64_t *keys = GS_NEW(scratch, uint64_t, block->count);
    int64_t count = 0;
    for (int64_t i = 0; i < block->count; i++)
        if (may_reach_top(list, &block->meters[i], (float)verdicts[i].probability))
            keys[count++] = block->meters[i].key;
    keys = gs_gather_all(scratch, job->comm, keys, count, sizeof *keys, &count);
    gs_sort_keys(keys, count);
    list->rows_seen += gs_total(job->comm, block->count);
    const gs_dataset *read = &list->block.data;
    for (int64_t i = 0; i < read->count; i++)
        if (gs_is_sampled(&read->meters[i], list->rows_seen) ||
            gs_is_among(&read->meters[i], keys, count))
            copy_row(&list->kept, read->meters, read->values, i);
    const size_t bytes =
        (size_t)list->kept.data.count * (row_bytes(&list->kept) + sizeof(gs_meter));
    list->gave_up = gs_any(job->comm, bytes > MOST_KEPT_BYTES);
    return GS_OK;
}

gs_shortlist *gs_shortlist_begin(gs_pool *pool, gs_scoring *scoring, gs_source *verdicts,
                                 int64_t top, gs_eligibility rule) {
    gs_shortlist *list = GS_NEW(pool, gs_shortlist, 1);
    const gs_columns *calendar = &scoring->readings.calendar;
    *list = (gs_shortlist){scoring,
                           gs_source_filter(pool, &scoring->readings, copy_block, list),
                           gs_row_buffer_create(gs_pool_create(pool), calendar),
                           gs_row_buffer_create(gs_pool_create(pool), calendar),
                           top,
                           .rule = rule,
                           .best = GS_NEW(pool, float, 2 * top + 1)};
    scoring->feed = &list->feed;
    *verdicts = gs_source_filter(pool, verdicts, keep_likely, list);
    return list;
}

const gs_source *gs_shortlist_finish(gs_shortlist *list, int64_t meters) {
    gs_scoring *scoring = list->scoring;
    scoring->feed = &scoring->readings;
    gs_pool_destroy(list->block.pool);
    // A repeated meter counted twice towards the cutoff and the sample, so too few may be kept.
    if (list->gave_up || list->rows_seen != meters) {
        gs_pool_destroy(list->kept.pool);
        return &scoring->readings;
    }
    list->feed = gs_dataset_source(list->kept.pool, &list->kept.data, scoring->readings.name);
    return &list->feed;
}
