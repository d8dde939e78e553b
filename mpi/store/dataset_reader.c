#include "mpi/store/dataset_reader.h"

#include "mpi/data/census.h"
#include "mpi/job/spill.h"
#include "mpi/store/dataset_file.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <inttypes.h>

// How far the pass over the file has come. It is the same on every rank, but for the sums.
typedef struct {
    bool ended;
    int64_t rows; // of each rank's share
    gs_census census;
    uint64_t extras;
} position;

typedef struct {
    gs_dataset_file file;
    position at;
    gs_block buffer; // its count is the capacity
} reading;

static gs_status verify(gs_job *job, const gs_dataset_file *file, position *at) {
    if (!file->reader.has_checksum)
        return GS_OK;
    gs_census_finish(job->comm, &at->census, &file->calendar);
    gs_sum_u64(job->comm, &at->extras, 1);
    if (at->census.checksum == file->reader.checksum &&
        (!file->has_extras_checksum || at->extras == file->extras_checksum))
        return GS_OK;
    return gs_refuse_changed_content(file->reader.path, &job->error);
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    reading *in = self;
    position *at = &in->at;
    *block = gs_empty_block(&in->buffer);
    if ((block->last = at->ended))
        return GS_OK;
    gs_dataset_file *file = &in->file;
    const int ranks = job->comm->size, rank = job->comm->rank;
    const int64_t end = gs_even_start(file->rows, ranks, rank + 1);
    const int64_t first = gs_min(end, gs_even_start(file->rows, ranks, rank) + at->rows);
    block->count = gs_min(end - first, in->buffer.count);
    GS_TRY(gs_job_agree(job, gs_dataset_file_read(file, first, end, block, &job->error)));
    gs_census_add(&at->census, &file->calendar, block->meters, block->count);
    for (int64_t i = 0; i < block->count; i++)
        at->extras += gs_extras_hash(&block->meters[i], block->ends ? &block->ends[i] : NULL);
    block->last = at->ended = (at->rows += in->buffer.count) >= gs_ceil_div(file->rows, ranks);
    return block->last ? verify(job, file, at) : GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    ((reading *)self)->at = (position){0};
    return GS_OK;
}

static const char *locate_row(gs_pool *pool, void *self, uint64_t origin) {
    return gs_format(pool, "%s, /readings[%" PRIu64 "]", ((reading *)self)->file.reader.path,
                     origin);
}

static uint64_t calendar_hash(const gs_columns *calendar) {
    GS_SCRATCH(scratch);
    gs_state *saved = gs_state_create(scratch);
    gs_columns_save(calendar, saved);
    return gs_state_hash(saved);
}

gs_status gs_dataset_open(gs_job *job, gs_pool *pool, const char *path, gs_source *source) {
    reading *in = GS_NEW(pool, reading, 1);
    gs_dataset_file *file = &in->file;
    GS_TRY(gs_job_agree(job, gs_dataset_file_open(pool, path, file, &job->error)));
    const uint64_t outline = gs_draw(calendar_hash(&file->calendar), file->rows);
    GS_TRY(
        gs_hdf5_same_for_all(job, path, outline + file->reader.checksum + (file->registers >= 0)));
    if (gs_any(job->comm, file->slab.chunk_rows))
        file->slab.most_bytes = gs_choose_spill(job->comm, NULL).memory;
    *source = (gs_source){.calendar = file->calendar,
                          .width = file->calendar.steps,
                          .name = path,
                          .expected_rows = file->rows,
                          .has_ends = file->registers >= 0,
                          .self = in,
                          .next = next_rows,
                          .rewind = rewind_rows,
                          .locate = locate_row,
                          .origin_self = in};
    in->buffer = gs_block_buffer(pool, source);
    return GS_OK;
}
