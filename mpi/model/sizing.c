#include "mpi/model/sizing.h"

#include "mpi/job/memory_room.h"
#include "mpi/model/memory_need.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <inttypes.h>

enum { MOST_NODES = 1 << 20 };
// Advice leaves room for the system, and for an estimate that is a little low.
static const double FULLEST = 0.9;

typedef struct {
    gs_memory_need need;
    gs_memory_room room;
    int64_t meters, ranks;
    bool guessed;
} sizing;

static double bytes_on(const sizing *size, const gs_memory_rates *rates, int64_t ranks) {
    return gs_rank_bytes(rates, size->meters, ranks, size->room.ranks_a_node);
}

static bool fits(const sizing *size, const gs_memory_rates *rates, int64_t ranks) {
    return bytes_on(size, rates, ranks) <= size->room.bytes;
}

static double likely_peak(const sizing *size) {
    return size->room.held + bytes_on(size, &size->need.likely, size->ranks);
}

// Like the job's own, in memory and in ranks. 0 if no number of them will do.
static int64_t nodes_needed(const sizing *size) {
    for (int64_t nodes = 1; nodes <= MOST_NODES; nodes++)
        if (bytes_on(size, &size->need.likely, nodes * size->room.ranks_a_node) <=
            FULLEST * size->room.bytes)
            return nodes;
    return 0;
}

static const char *describe_shortage(gs_pool *pool, const sizing *size) {
    const gs_memory_room *room = &size->room;
    const int64_t nodes = nodes_needed(size);
    const char *remedy =
        nodes ? gs_format(pool, "it needs %" PRId64 " such nodes, at %d rank%s a node", nodes,
                          room->ranks_a_node, room->ranks_a_node > 1 ? "s" : "")
              : "more nodes will not do, so give each rank more memory";
    const bool may_fit = fits(size, &size->need.least, size->ranks);
    return gs_format(
        pool,
        "the job %s fit in memory: %" PRId64 " meters take about %s a rank, and %s allows %s; %s",
        may_fit ? "may not" : "cannot", size->meters, gs_bytes_text(pool, likely_peak(size)),
        room->limit, gs_bytes_text(pool, room->held + room->bytes), remedy);
}

static gs_status count_block(gs_job *job, void *self, gs_block *block) {
    *(int64_t *)self += gs_total(job->comm, block->count);
    return GS_OK;
}

static gs_status size_job(gs_job *job, gs_pool *pool, gs_memory_need need,
                          const gs_source *readings, gs_size_estimate *dry_run) {
    sizing size = {need, gs_find_memory_room(job->comm), readings->expected_rows, job->comm->size,
                   readings->rows_are_guessed};
    // No job is refused on a guess.
    if (size.meters ? size.guessed && !readings->is_skimmed && !fits(&size, &need.least, size.ranks)
                    : dry_run != NULL) {
        size.meters = 0;
        size.guessed = false;
        GS_TRY(gs_source_scan(job, readings, count_block, &size.meters));
    }
    const bool fine = !size.meters || fits(&size, &need.likely, size.ranks);
    const char *shortage = fine ? NULL : describe_shortage(pool, &size);
    if (dry_run)
        *dry_run = (gs_size_estimate){.meters = size.meters,
                                      .guessed = size.guessed,
                                      .peak_bytes = likely_peak(&size),
                                      .held_bytes = size.room.held,
                                      .allowed_bytes = size.room.held + size.room.bytes,
                                      .limit = gs_format(pool, "%s", size.room.limit),
                                      .nodes_needed = nodes_needed(&size),
                                      .shortage = shortage};
    else if (shortage && !fits(&size, &need.least, size.ranks))
        return GS_FAIL(&job->error, "%s: %s", readings->name, shortage);
    else if (shortage)
        gs_say(job, "%s", shortage);
    return GS_OK;
}

// Leaves out what would read the input or a side table, which changes the width by little.
static gs_status open_plain_rows(gs_job *job, gs_pool *pool, const gs_setup *setup,
                                 const gs_source *readings, gs_source *rows) {
    GS_QUIET(job);
    const gs_extraction extraction = setup->method.features.extraction;
    gs_options *plain = gs_copy(pool, &setup->options, 1, sizeof *plain);
    gs_options_reset(plain, GS_GRID_OPTIONS | GS_INPUT_OPTIONS);
    plain->clean.max_step_missing = 1;
    gs_prepared *prepared = GS_NEW(pool, gs_prepared, 1);
    GS_TRY(gs_prepare_training(job, pool, plain, extraction, GS_NO_PRACTICE, readings,
                               gs_state_create(pool), prepared));
    *rows = prepared->rows;
    return GS_OK;
}

gs_status gs_size_training(gs_job *job, gs_pool *pool, const gs_setup *setup,
                           const gs_source *readings, gs_size_estimate *estimate) {
    GS_SCRATCH(scratch);
    gs_source rows;
    GS_TRY(open_plain_rows(job, scratch, setup, readings, &rows));
    return size_job(job, pool, gs_training_need(setup, &rows), readings, estimate);
}

gs_status gs_size_scoring(gs_job *job, gs_pool *pool, const gs_source *readings,
                          gs_size_estimate *estimate) {
    return size_job(job, pool, gs_scoring_need(), readings, estimate);
}

gs_status gs_size_holding(gs_job *job, gs_pool *pool, const gs_source *readings) {
    return size_job(job, pool, gs_holding_need(readings), readings, NULL);
}
