#include "mpi/data/sorted_source.h"

#include "mpi/data/repeated_meters.h"
#include "mpi/data/row_sorter.h"

#include <string.h>

typedef struct {
    gs_row_sorter *store;
    int64_t width;
    gs_block buffer;
} sorted_rows;

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    const sorted_rows *from = self;
    *block = gs_empty_block(&from->buffer);
    for (int64_t i = 0, count; i < from->buffer.count; block->count = ++i) {
        const gs_stored_row *const *rows;
        GS_TRY(gs_row_sorter_next(from->store, &rows, &count, &job->error));
        if ((block->last = !count))
            break;
        block->meters[i] = rows[0]->meter;
        memcpy(block->values + i * from->width, rows[0]->values,
               (size_t)from->width * sizeof(float));
        if (block->ends)
            memcpy(&block->ends[i], rows[0]->ends, sizeof *block->ends);
    }
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    gs_row_sorter_rewind(((sorted_rows *)self)->store, true);
    return GS_OK;
}

typedef struct {
    gs_block_filter visit;
    void *self;
    int64_t meters, rows;
} roll_call;

// Not collective.
static gs_status call_roll(gs_job *job, const gs_source *source, gs_row_sorter *store,
                           roll_call *roll) {
    gs_row_sorter_rewind(store, false);
    for (int64_t count;; roll->meters++, roll->rows += count) {
        const gs_stored_row *const *rows;
        GS_TRY(gs_row_sorter_next(store, &rows, &count, &job->error));
        if (!count)
            return GS_OK;
        gs_meter meter = rows[0]->meter;
        for (int64_t i = 1; i < count; i++)
            GS_TRY(gs_check_repeat(source, &meter, &rows[i]->meter, &job->error));
        GS_TRY(roll->visit(job, roll->self, &(gs_block){.count = 1, .meters = &meter}));
    }
}

gs_status gs_source_sort(gs_job *job, gs_pool *pool, const gs_source *source, const char *folder,
                         gs_block_filter visit, void *self, gs_source *sorted) {
    *sorted = *source;
    if (source->roll)
        return gs_source_scan(job, source->roll, visit, self);
    sorted_rows *rows = GS_NEW(pool, sorted_rows, 1);
    GS_TRY(gs_row_sorter_fill(job, pool, source, 1, GS_BY_GROUP, folder, &rows->store));
    roll_call roll = {.visit = visit, .self = self};
    GS_TRY(gs_job_agree(job, call_roll(job, source, rows->store, &roll)));
    sorted->expected_rows = gs_total(job->comm, roll.meters);
    sorted->rows_are_guessed = false;
    sorted->self = rows;
    sorted->next = next_rows;
    sorted->rewind = rewind_rows;
    rows->width = source->width;
    rows->buffer = gs_block_buffer(pool, source);
    gs_row_sorter_rewind(rows->store, true);
    return gs_report_repeats(job, source, gs_total(job->comm, roll.rows), sorted->expected_rows);
}
