#include "mpi/train/binning.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/topology.h"
#include "src/base/numeric.h"

#include <string.h>

// So many rows place an edge to within a tenth of a bin.
enum { ROWS_A_BIN = 100, FEWEST_ROWS = 4000, MOST_FEATURES_PER_ROUND = 16 };

static gs_rows draw_sample(gs_pool *pool, gs_comm *comm, const gs_rows *rows, int64_t wanted,
                           uint64_t seed) {
    const int64_t total = gs_total(comm, rows->count);
    const uint64_t stream = gs_stream(seed, "bin sample", 0);
    int64_t *index = GS_NEW(pool, int64_t, rows->count), count = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (gs_below(gs_draw(stream, gs_row_key(rows, i)), total) < wanted)
            index[count++] = rows->index[i];
    return (gs_rows){rows->table, index, count};
}

// One round. Each rank is assigned `width` of the features in [first, end), receives the whole
// sample of those, and chooses their bins.
static void bin_some_features(gs_comm *comm, const gs_rows *sample, int64_t first, int64_t end,
                              int64_t width, int most_bins, gs_feature_bins *bins) {
    GS_SCRATCH(scratch);
    const int64_t owners = gs_ceil_div(end - first, width), pieces = sample->count * owners;
    float *values = GS_NEW(scratch, float, (pieces * width));
    int *owner = GS_NEW(scratch, int, pieces);
    for (int64_t i = 0; i < sample->count; i++) {
        memcpy(values + i * owners * width, gs_row(sample, i) + first,
               (end - first) * sizeof(float));
        for (int rank = 0; rank < owners; rank++)
            owner[i * owners + rank] = rank;
    }
    int64_t count;
    const float *arrived =
        gs_deliver_by_node(scratch, comm, owner, values, pieces, width * sizeof(float), &count);

    const int64_t own = first + gs_topology_of(comm)->own_turn * width;
    for (int64_t f = own; f < gs_min(own + width, end); f++)
        bins[f] = gs_choose_bins(arrived + (f - own), count, width, most_bins);
}

gs_bins gs_agree_bins(gs_pool *pool, gs_comm *comm, const gs_rows *rows, int most_bins,
                      uint64_t seed) {
    GS_SCRATCH(scratch);
    const int64_t features = rows->table->columns->steps;
    const int64_t width = gs_min(gs_ceil_div(features, comm->size), MOST_FEATURES_PER_ROUND);
    const gs_rows sample = draw_sample(scratch, comm, rows,
                                       gs_max(FEWEST_ROWS, (int64_t)ROWS_A_BIN * most_bins), seed);
    gs_feature_bins *bins = GS_NEW(pool, gs_feature_bins, features);
    for (int64_t first = 0; first < features; first += width * comm->size)
        bin_some_features(comm, &sample, first, gs_min(features, first + width * comm->size), width,
                          most_bins, bins);
    // A feature's bins are zero on all ranks but one, so an integer sum copies them to every rank.
    gs_sum_i32(comm, (int32_t *)bins, features * (int64_t)(sizeof *bins / sizeof(int32_t)));
    return (gs_bins){features, bins};
}
