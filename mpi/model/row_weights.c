#include "mpi/model/row_weights.h"

#include "mpi/comm/reduce.h"
#include "src/base/random.h"

#include <math.h>

// The lightest row counts once, unless the mean row would then count more often than this. That
// bounds the cost, and lighter rows are drawn with a chance in proportion to their weight.
enum { MOST_MEAN_COPIES = 4 };

gs_rows gs_repeat_by_weight(gs_pool *pool, gs_comm *comm, const gs_dataset *data,
                            const gs_rows *rows, uint64_t seed) {
    double least = INFINITY;
    gs_exact sum = {0};
    for (int64_t i = 0; i < rows->count; i++) {
        const float weight = data->meters[rows->index[i]].weight;
        least = fmin(least, weight);
        gs_exact_add(&sum, weight);
    }
    gs_min_f64(comm, &least, 1);
    if (least == 0 || least == INFINITY)
        return *rows;
    gs_sum_exact(comm, &sum, 1);
    const double unit =
        fmax(least, gs_exact_value(&sum) / (double)gs_total(comm, rows->count) / MOST_MEAN_COPIES);
    GS_SCRATCH(scratch);
    double *repeats = GS_NEW(scratch, double, rows->count);
    for (int64_t i = 0; i < rows->count; i++)
        repeats[i] = data->meters[rows->index[i]].weight / unit;
    return gs_repeat_rows(pool, rows, repeats, gs_stream(seed, "weights", 0));
}

gs_rows gs_repeat_rows(gs_pool *pool, const gs_rows *rows, const double *repeats, uint64_t stream) {
    int64_t *index = NULL, capacity = 0, count = 0;
    for (int64_t i = 0; i < rows->count; i++) {
        int64_t copies = (int64_t)(repeats[i] + gs_uniform(gs_draw(stream, gs_row_key(rows, i))));
        index = gs_reserve(pool, index, &capacity, count + copies, sizeof *index);
        while (copies--)
            index[count++] = rows->index[i];
    }
    return (gs_rows){rows->table, index ? index : rows->index, count};
}
