#include "mpi/linalg/projection.h"

#include "src/base/simd.h"

#include <inttypes.h>

enum { LANES = 16 };

gs_rows gs_projection_rows(gs_pool *pool, const gs_training *training) {
    const gs_rows *train = &training->train, *unlabelled = &training->unlabelled;
    int64_t *index = GS_NEW(pool, int64_t, train->count + unlabelled->count);
    for (int64_t i = 0; i < train->count + unlabelled->count; i++)
        index[i] = i < train->count ? train->index[i] : unlabelled->index[i - train->count];
    return (gs_rows){train->table, index, train->count + unlabelled->count};
}

// Not BLAS, whose order of additions depends on where a row lies in its block.
GS_VECTORISED static float dot(const float *a, const float *b, int64_t count) {
    double lanes[LANES] = {0}, sum = 0;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += (double)a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum += (double)a[i] * b[i];
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return (float)sum;
}

void gs_project(const gs_projection *projection, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const int64_t inputs = projection->inputs;
    float *centred = GS_NEW(scratch, float, inputs);
    for (int64_t i = 0; i < rows->count; i++) {
        gs_scale_and_fill_row(&projection->scaler, gs_row(rows, i), centred);
        for (int64_t j = 0; j < inputs; j++)
            centred[j] -= projection->mean[j];
        for (int64_t k = 0; k < projection->outputs; k++)
            *out++ = dot(centred, projection->components + k * inputs, inputs);
    }
}

static void apply(void *self, const gs_rows *rows, float *out) {
    gs_project(self, rows, out);
}

gs_status gs_projection_open(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                             const char *prefix, gs_mapper *mapper, gs_error *error) {
    gs_scaler scaler;
    const gs_state *mean, *components;
    GS_TRY(gs_scaler_open(gs_state_find(model, "scaler"), inputs, &scaler, error));
    GS_TRY(gs_state_get_finite(model, "mean", GS_F32, 1, inputs->steps, &mean, error));
    GS_TRY(gs_state_get_finite(model, "components", GS_F32, GS_ANY, inputs->steps, &components,
                               error));
    if (components->rows < 1 || components->rows > inputs->steps)
        return GS_FAIL(error, "the part 'components' has the wrong type or shape");
    const gs_projection projection = {.scaler = scaler,
                                      .inputs = inputs->steps,
                                      .outputs = components->rows,
                                      .mean = mean->data,
                                      .components = components->data};
    const char **names = GS_NEW(pool, const char *, projection.outputs);
    for (int64_t k = 0; k < projection.outputs; k++)
        names[k] = gs_format(pool, "%s_%" PRId64, prefix, k + 1);
    *mapper = (gs_mapper){{.kind = GS_NAMED_COLUMNS, .steps = projection.outputs, .names = names},
                          gs_copy(pool, &projection, 1, sizeof projection),
                          apply};
    return GS_OK;
}

void gs_projection_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    estimate->rates.a_rank += 3 * estimate->columns * estimate->columns * sizeof(double);
    estimate->columns = (double)options->projection.components;
}
