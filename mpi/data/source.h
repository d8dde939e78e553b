// Rows arrive in blocks from a source that can rewind: a file, the simulator, or another source
// with something done to it (labels joined, readings cleaned, features extracted).
#pragma once

#include "mpi/job/job.h"
#include "src/base/columns.h"
#include "src/base/meter.h"
#include "src/base/register_ends.h"

// A good size for a block's values: memory stays bounded, and collectives stay rare.
enum { GS_BLOCK_BYTES = 4 << 20 };

// Belongs to the source until its next call. The reader may change the content.
typedef struct {
    int64_t count; // may be 0 on a rank that has finished, or has no share
    gs_meter *meters;
    float *values;          // [count][width]
    bool last;              // no rank has more after this block
    gs_register_ends *ends; // for each meter, if the source has them
} gs_block;

// Lives in the pool that it was opened with.
typedef struct gs_source {
    gs_columns calendar;
    int64_t width;    // values in a row: calendar.steps, plus any gap bits
    const char *name; // of the input, for messages
    // Over all ranks, and the same on each, so that a job can be sized before it reads.
    int64_t expected_rows; // 0 if unknown
    bool rows_are_guessed;
    bool is_skimmed; // for a dry run: the calendar is a guess too, and it gives no rows
    bool has_ends;   // see src/base/register_ends.h. Only input, as it is opened, keeps this true
    bool from_registers; // of an export, whose first register closes no step of its own
    void *self;
    // Called on all ranks together, so it may use collectives. It sets `last` once this rank has no
    // more, and gives empty blocks from then on. It may fail on one rank after its last collective.
    gs_status (*next)(gs_job *job, void *self, gs_block *block);
    gs_status (*rewind)(gs_job *job, void *self);
    // Not collective; may be null. Words a meter's origin, such as "meters.csv, line 17".
    const char *(*locate)(gs_pool *pool, void *origin_self, uint64_t origin);
    void *origin_self;
    // Null unless the rows come in the canonical order of dataset.h, each meter once. It then gives
    // the same meters without their values, at little cost. A filter's result has none.
    const struct gs_source *roll;
} gs_source;

// Agrees on the status and on `last`.
gs_status gs_source_next(gs_job *job, const gs_source *source, gs_block *block);
gs_status gs_source_rewind(gs_job *job, const gs_source *source);

// Not collective. How many rows of this width make a block.
int64_t gs_block_rows(int64_t width);
// Not collective. Room for a block of this source. Its count is the capacity.
gs_block gs_block_buffer(gs_pool *pool, const gs_source *source);

static inline gs_block gs_empty_block(const gs_block *buffer) {
    return (gs_block){.meters = buffer->meters, .values = buffer->values, .ends = buffer->ends};
}

// Gets each block of `inner` and may change it, or point it at buffers of its own.
typedef gs_status (*gs_block_filter)(gs_job *job, void *self, gs_block *block);
// Not collective. The result has inner's calendar and width; change them if the filter does.
gs_source gs_source_filter(gs_pool *pool, const gs_source *inner, gs_block_filter filter,
                           void *self);

// Passes every block to `visit`, from the start of the source.
gs_status gs_source_scan(gs_job *job, const gs_source *source, gs_block_filter visit, void *self);
