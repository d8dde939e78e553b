#include "mpi/prepare/balance_columns.h"

#include "mpi/grid/present_balance.h"
#include "src/features/extractor.h"

#include <math.h>
#include <string.h>

typedef struct {
    gs_pool *pool;
    const gs_balance_evidence *evidence;
    const gs_record_book *book;
    int64_t inner_width, capacity;
    float *rows;
} joiner;

static gs_status join_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    joiner *join = self;
    const int64_t width = join->inner_width + GS_BALANCE_FEATURES;
    int64_t *cutoffs = GS_NEW(scratch, int64_t, block->count);
    for (int64_t i = 0; i < block->count; i++)
        cutoffs[i] = block->meters[i].row_kind == GS_INSPECTION_ROW
                         ? (int64_t)block->meters[i].day * GS_DAY
                         : GS_AT_THE_END;
    const gs_balance_record *found = gs_present_balances(
        scratch, job->comm, join->evidence, join->book,
        gs_keys_of(scratch, block->meters, block->count), cutoffs, block->count);
    join->rows = gs_reserve(join->pool, join->rows, &join->capacity, block->count,
                            (size_t)width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++) {
        float *row = memcpy(join->rows + i * width, block->values + i * join->inner_width,
                            (size_t)join->inner_width * sizeof(float));
        // Injected theft does not show in the transformer's loss.
        for (int f = 0; f < GS_BALANCE_FEATURES; f++)
            row[join->inner_width + f] =
                block->meters[i].row_kind == GS_PRACTICE_ROW ? NAN : found[i].features[f];
    }
    block->values = join->rows;
    return GS_OK;
}

gs_status gs_balance_columns_join(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_source *readings, const gs_record_book *book,
                                  bool at_inspections, gs_balance_evidence *evidence,
                                  gs_source *rows) {
    GS_SCRATCH(scratch);
    gs_directory requests = {scratch, sizeof(gs_balance_request)};
    const gs_record *records = book->records.records;
    for (int64_t i = 0; at_inspections && i < book->records.count; i++)
        if (gs_is_inspection(&records[i]))
            ((gs_balance_request *)gs_directory_add(&requests, records[i].key))->cutoff =
                records[i].time;
    gs_directory_settle(job->comm, &requests);
    GS_TRY(gs_balance_evidence_measure(job, pool, options, readings, &requests, evidence));
    joiner *join = GS_NEW(pool, joiner, 1);
    *join = (joiner){pool, evidence, book, rows->width};
    const char **names = GS_NEW(pool, const char *, rows->width + GS_BALANCE_FEATURES);
    memcpy(names, rows->calendar.names, (size_t)rows->width * sizeof *names);
    for (int f = 0; f < GS_BALANCE_FEATURES; f++)
        names[rows->width + f] = gs_balance_features[f].name;
    *rows = gs_source_filter(pool, rows, join_block, join);
    rows->width += GS_BALANCE_FEATURES;
    rows->calendar = gs_named_columns(names, rows->width);
    return GS_OK;
}
