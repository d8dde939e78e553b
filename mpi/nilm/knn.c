// The mean target of the nearest training rows. A model holds `rows` F32 [count][width], `targets`
// F32 [count] and `neighbours`.
#include "mpi/nilm/method.h"
#include "src/nilm/distances.h"

#include <math.h>

enum { MOST_NEIGHBOURS = 100 };

typedef struct {
    gs_points points;
    const float *targets;
    int64_t neighbours;
} knn;

static gs_status fit_knn(gs_job *job, const gs_training *training, gs_state *model) {
    const gs_rows *rows = &training->train;
    const int64_t total = gs_total(job->comm, rows->count);
    const gs_table targets = {rows->table->count, 1, rows->table->target};
    gs_gather_rows(job->comm, rows, model, "rows");
    gs_gather_rows(job->comm, &(gs_rows){&targets, rows->index, rows->count}, model, "targets");
    gs_state_put_int(model, "neighbours", gs_min(training->options.neighbours, total));
    return GS_OK;
}

// Of equally near rows, the earlier counts.
static float mean_of_nearest(const knn *self, const float *distances) {
    float nearest[MOST_NEIGHBOURS], targets[MOST_NEIGHBOURS] = {0}, sum = 0;
    for (int k = 0; k < MOST_NEIGHBOURS; k++)
        nearest[k] = INFINITY;
    for (int64_t i = 0; i < self->points.count; i++) {
        int64_t place = self->neighbours - 1;
        if (!(distances[i] < nearest[place]))
            continue;
        for (; place && distances[i] < nearest[place - 1]; place--)
            nearest[place] = nearest[place - 1], targets[place] = targets[place - 1];
        nearest[place] = distances[i], targets[place] = self->targets[i];
    }
    for (int64_t k = 0; k < self->neighbours; k++)
        sum += targets[k];
    return sum / (float)self->neighbours;
}

static void apply_knn(void *model, const gs_rows *rows, float *out) {
    const knn *self = model;
    for (int64_t first = 0; first < rows->count; first += GS_DISTANCE_ROWS) {
        const gs_rows some =
            gs_rows_slice(rows, first, gs_min(GS_DISTANCE_ROWS, rows->count - first));
        const float *distances = gs_squared_distances(&self->points, &some);
        for (int64_t i = 0; i < some.count; i++)
            out[first + i] = mean_of_nearest(self, distances + i * self->points.count);
    }
}

static gs_status open_knn(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    knn *self = GS_NEW(pool, knn, 1);
    const gs_state *rows, *targets;
    GS_TRY(gs_state_get_finite(model, "rows", GS_F32, GS_ANY, inputs->steps, &rows, error));
    GS_TRY(gs_state_get_finite(model, "targets", GS_F32, rows->rows, 1, &targets, error));
    GS_TRY(gs_state_get_int(model, "neighbours", 1, gs_min(rows->rows, MOST_NEIGHBOURS),
                            &self->neighbours, error));
    self->points = gs_points_create(pool, rows->data, rows->rows, rows->columns);
    self->targets = targets->data;
    *mapper = (gs_mapper){gs_score_column(), self, apply_knn};
    return GS_OK;
}

const gs_stage gs_knn_stage = {
    .name = "knn",
    .options = "neighbours",
    .fit = fit_knn,
    .open = open_knn,
};
