#include "mpi/train/forest/table.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"
#include "mpi/comm/shared.h"
#include "mpi/train/binning.h"
#include "src/base/numeric.h"
#include "src/tree/bin_finder.h"

#include <inttypes.h>
#include <math.h>

enum { POOLED_PER_ROW = 4, LEAST_ROWS = 100 };
// Leaves room below GS_MOST_SAMPLES for a keyed sample that comes out large.
enum { MOST_ROWS = 16000000 };

gs_rows gs_sample_by_class(gs_pool *pool, const gs_rows *rows, uint64_t stream, double honest_share,
                           double thief_share) {
    int64_t *index = GS_NEW(pool, int64_t, rows->count), count = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (gs_uniform(gs_draw(stream, gs_row_key(rows, i))) <
            (gs_is_thief(rows, i) ? thief_share : honest_share))
            index[count++] = rows->index[i];
    return (gs_rows){rows->table, index, count};
}

// The share of each class to keep. The rare one may take up to half of the room.
static void plan_shares(gs_comm *comm, const gs_training *training, int64_t total, int64_t room,
                        double shares[2]) {
    int64_t thieves = 0;
    for (int64_t i = 0; training->task == GS_CLASSIFY && i < training->train.count; i++)
        thieves += gs_is_thief(&training->train, i);
    thieves = gs_total(comm, thieves);
    const int64_t counts[] = {total - thieves, thieves};
    const int rare = counts[1] < counts[0];
    const int64_t rare_kept = gs_min(counts[rare], room / 2);
    shares[rare] = counts[rare] ? (double)rare_kept / (double)counts[rare] : 1;
    shares[!rare] = (double)(room - rare_kept) / (double)counts[!rare];
}

static gs_rows rows_that_fit(gs_job *job, gs_pool *pool, const gs_training *training, int64_t total,
                             float *honest_weight) {
    const gs_rows *rows = &training->train;
    const double row_bytes = (double)(rows->table->columns->steps + GS_BYTES_BESIDE_BINS);
    const double bytes = training->options.forest.table_megabytes * 1e6;
    const int64_t room = gs_clamp((int64_t)(bytes / row_bytes), LEAST_ROWS, MOST_ROWS);
    *honest_weight = 1;
    if (total <= room)
        return *rows;
    double shares[2];
    plan_shares(job->comm, training, total, room, shares);
    const bool classify = training->task == GS_CLASSIFY;
    *honest_weight = classify ? (float)(shares[1] / shares[0]) : 1;
    const gs_rows kept = gs_sample_by_class(
        pool, rows, gs_stream(training->seed, "forest table", 0), shares[0], shares[classify]);
    if (!training->is_part)
        gs_say(job,
               "forests grow on a sample of %" PRId64 " of %" PRId64 " rows; see --forest-table",
               gs_total(job->comm, kept.count), total);
    return kept;
}

// One set of bins, from a few values of each row, repeated for every column.
static gs_bins pooled_bins(gs_pool *pool, gs_comm *comm, const gs_rows *rows, int most_bins,
                           uint64_t seed) {
    GS_SCRATCH(scratch);
    const int64_t steps = rows->table->columns->steps, count = rows->count * POOLED_PER_ROW;
    float *values = GS_NEW(scratch, float, count);
    uint64_t *keys = GS_NEW(scratch, uint64_t, count);
    for (int64_t i = 0; i < count; i++) {
        keys[i] = gs_draw(gs_row_key(rows, i / POOLED_PER_ROW), i % POOLED_PER_ROW);
        values[i] = gs_row(rows, i / POOLED_PER_ROW)[gs_below(keys[i], steps)];
    }
    const gs_columns one_column = gs_score_column();
    const gs_table pooled = {
        .count = count, .width = 1, .values = values, .columns = &one_column, .key = keys};
    const gs_rows all = gs_all_rows(scratch, &pooled);
    const gs_bins bins = gs_agree_bins(scratch, comm, &all, most_bins, seed);
    gs_feature_bins *repeated = GS_NEW(pool, gs_feature_bins, steps);
    for (int64_t step = 0; step < steps; step++)
        repeated[step] = bins.of[0];
    return (gs_bins){steps, repeated};
}

// Regression targets are quantised as finely as a gs_tally can sum them without overflow.
static void choose_levels(gs_comm *comm, const gs_rows *rows, gs_task task,
                          gs_forest_table *table) {
    table->top_level = 1;
    table->level_size = 1;
    if (task == GS_CLASSIFY)
        return;
    double ends[] = {-INFINITY, -INFINITY};
    for (int64_t i = 0; i < rows->count; i++) {
        ends[0] = fmax(ends[0], -gs_row_target(rows, i));
        ends[1] = fmax(ends[1], gs_row_target(rows, i));
    }
    gs_max_f64(comm, ends, 2);
    table->top_level =
        (uint32_t)(gs_tally_sum(UINT64_MAX) / gs_max(table->rows, GS_MOST_SCANNED_SAMPLES));
    table->least_target = -ends[0];
    if (ends[1] > -ends[0])
        table->level_size = (ends[1] + ends[0]) / table->top_level;
}

// Returns all ranks' items, as a private copy or shared by the node. It takes over `items`.
static const void *distribute(gs_pool *pool, gs_comm *comm, bool copied, void *items, int64_t count,
                              size_t item_size) {
    if (!copied || comm->size == 1)
        return gs_share_all(pool, comm, items, count, item_size, &count);
    const void *all = gs_gather_all(pool, comm, items, count, item_size, &count);
    gs_release(items);
    return all;
}

static void share_rows(gs_pool *pool, gs_comm *comm, const gs_rows *rows, double room,
                       gs_forest_table *table) {
    GS_SCRATCH(scratch);
    const int64_t count = rows->count, width = table->bins.features;
    uint8_t *values = GS_NEW(pool, uint8_t, (count * width));
    uint64_t *group = GS_NEW(pool, uint64_t, count);
    uint32_t *level = GS_NEW(pool, uint32_t, count);
    gs_bin_rows(&table->bins, rows, values, width, 1);
    for (int64_t i = 0; i < count; i++) {
        group[i] = gs_row_group(rows, i);
        level[i] =
            (uint32_t)((gs_row_target(rows, i) - table->least_target) / table->level_size + 0.5);
    }
    const bool copied =
        gs_ranks_copy_table((double)(table->rows * (width + GS_BYTES_BESIDE_BINS)),
                            gs_largest(comm, gs_comm_of_node(scratch, comm)->size), room);
    table->values = distribute(pool, comm, copied, values, count, (size_t)width);
    table->group = distribute(pool, comm, copied, group, count, sizeof *group);
    table->level = distribute(pool, comm, copied, level, count, sizeof *level);
}

gs_status gs_share_forest_table(gs_job *job, gs_pool *pool, const gs_training *training,
                                bool for_scanning, gs_forest_table *table) {
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    *table = (gs_forest_table){0};
    const gs_rows rows = rows_that_fit(
        job, scratch, training, gs_total(comm, training->train.count), &table->honest_weight);
    table->rows = gs_total(comm, rows.count);
    if (table->rows == 0)
        return GS_FAIL(&job->error, "a forest needs at least one labelled row to train on");
    if (table->rows > GS_MOST_SAMPLES || table->rows * rows.table->columns->steps > UINT32_MAX)
        return GS_FAIL(&job->error, "the forest's sample is too large; lower --forest-table");
    const int most_bins = (int)gs_int_or(training->options.tree.bins, GS_BIN_SLOTS - 1);
    table->bins =
        (for_scanning ? pooled_bins : gs_agree_bins)(pool, comm, &rows, most_bins, training->seed);
    choose_levels(comm, &rows, training->task, table);
    share_rows(pool, comm, &rows, training->options.forest.table_megabytes * 1e6, table);
    return GS_OK;
}
