#include "mpi/store/dataset_reader.h"

#include "mpi/data/census.h"
#include "mpi/store/dataset_file.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <inttypes.h>

// How far the pass over the files has come. It is the same on every rank, but for the sums.
typedef struct {
    int file;
    int64_t rows; // of each rank's share
    gs_census census;
    uint64_t extras;
} position;

typedef struct {
    gs_dataset_file *files;
    int file_count;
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
    return GS_FAIL(&job->error,
                   "%s: its content does not match its checksum, so it is damaged; if you changed "
                   "it on purpose, delete its attribute 'checksum'",
                   file->reader.path);
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    reading *in = self;
    position *at = &in->at;
    *block = (gs_block){0, in->buffer.meters, in->buffer.values, at->file == in->file_count};
    if (block->last)
        return GS_OK;
    const gs_dataset_file *file = &in->files[at->file];
    const int ranks = job->comm->size, rank = job->comm->rank;
    const int64_t end = gs_even_start(file->rows, ranks, rank + 1);
    const int64_t first = gs_min(end, gs_even_start(file->rows, ranks, rank) + at->rows);
    block->count = gs_min(end - first, in->buffer.count);
    GS_TRY(gs_job_agree(job, gs_dataset_file_read(file, first, block->count, block->meters,
                                                  block->values, &job->error)));
    gs_census_add(&at->census, &file->calendar, block->meters, block->count);
    for (int64_t i = 0; i < block->count; i++) {
        at->extras += gs_extras_hash(&block->meters[i]);
        block->meters[i].origin |= (uint64_t)at->file << GS_ROW_BITS;
    }
    if ((at->rows += in->buffer.count) < gs_ceil_div(file->rows, ranks))
        return GS_OK;
    GS_TRY(verify(job, file, at));
    *at = (position){at->file + 1};
    block->last = at->file == in->file_count;
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    (void)job;
    ((reading *)self)->at = (position){0};
    return GS_OK;
}

static const char *locate_row(gs_pool *pool, void *self, uint64_t origin) {
    return gs_format(pool, "%s, /readings[%" PRIu64 "]",
                     ((reading *)self)->files[origin >> GS_ROW_BITS].reader.path,
                     origin & (((uint64_t)1 << GS_ROW_BITS) - 1));
}

static uint64_t calendar_hash(const gs_columns *calendar) {
    GS_SCRATCH(scratch);
    gs_state *saved = gs_state_create(scratch);
    gs_columns_save(calendar, saved);
    return gs_state_hash(saved);
}

static gs_status open_files(gs_pool *pool, const char *const *paths, reading *in, gs_error *error) {
    for (int i = 0; i < in->file_count; i++) {
        GS_TRY(gs_dataset_file_open(pool, paths[i], &in->files[i], error));
        const gs_columns *first = &in->files[0].calendar, *calendar = &in->files[i].calendar;
        if (calendar_hash(calendar) != calendar_hash(first))
            return GS_FAIL(error,
                           "%s: its columns (%s) differ from those of %s (%s); to join periods, "
                           "read their CSV files together",
                           paths[i], gs_columns_describe(pool, calendar), paths[0],
                           gs_columns_describe(pool, first));
    }
    return GS_OK;
}

gs_status gs_dataset_open(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                          const char *name, gs_source *source) {
    reading *in = GS_NEW(pool, reading, 1);
    *in = (reading){GS_NEW(pool, gs_dataset_file, path_count), path_count};
    GS_TRY(gs_job_agree(job, open_files(pool, paths, in, &job->error)));
    const gs_columns *calendar = &in->files[0].calendar;
    const int64_t rows = gs_block_rows(calendar->steps), values = rows * calendar->steps;
    in->buffer = (gs_block){rows, GS_NEW(pool, gs_meter, rows), GS_NEW(pool, float, values)};
    *source = (gs_source){.calendar = *calendar,
                          .width = calendar->steps,
                          .name = name,
                          .self = in,
                          .next = next_rows,
                          .rewind = rewind_rows,
                          .locate = locate_row,
                          .origin_self = in};
    for (int i = 0; i < path_count; i++) {
        const gs_dataset_file *file = &in->files[i];
        const uint64_t outline = gs_draw(calendar_hash(calendar), file->rows);
        GS_TRY(gs_hdf5_same_for_all(job, paths[i], outline + file->reader.checksum));
        source->expected_rows += file->rows;
    }
    return GS_OK;
}
