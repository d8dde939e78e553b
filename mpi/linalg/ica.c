// Independent components, by symmetric FastICA with the log cosh contrast.
//
// The rows are first reduced to their principal components and scaled to unit variance. What is
// left to find is a rotation that makes the components as far from Gaussian as it can. Each
// iteration takes a Newton step for every direction at once, summed over all ranks' rows, and then
// makes the directions orthonormal again.
#include "mpi/linalg/gram.h"
#include "mpi/linalg/projection.h"
#include "mpi/linalg/solve.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/vector_math.h"

#include <cblas.h>
#include <math.h>

enum { MOST_ITERATIONS = 200, BLOCK_ROWS = 256 };
// It has converged when 1 - |cos| between each direction and its successor is at most this.
static const double TOLERANCE = 1e-5;

typedef struct {
    int size; // the count of sources
    int64_t rows;
    const float *principal; // [rows][stride]: this rank's principal components
    int64_t stride;
    const double *whitening; // [size]: one over each component's deviation
    double *rotation;        // [size][size], with orthonormal rows
} unmixing;

// rotation = (W W')^(-1/2) W. Rounding it to floats nearly always removes the last bits that depend
// on the rank count, which further iterations could blow up.
static gs_status orthonormalise(gs_job *job, const double *w, int n, double *rotation) {
    GS_SCRATCH(scratch);
    double *product = GS_NEW(scratch, double, n *n), *vectors = GS_NEW(scratch, double, n *n);
    double *values = GS_NEW(scratch, double, n);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, w, n, w, n, 0, product, n);
    GS_TRY(gs_symmetric_eigen(job, product, n, n, values, vectors));
    if (!(values[n - 1] > 1e-14 * values[0]))
        return GS_OK; // the step collapsed two directions, so the last rotation stands
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, vectors, n, w, n, 0, product,
                n);
    for (int i = 0; i < n; i++)
        cblas_dscal(n, 1 / sqrt(values[i]), product + i * n, 1);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, vectors, n, product, n, 0,
                rotation, n);
    for (int i = 0; i < n * n; i++)
        rotation[i] = (float)rotation[i];
    return GS_OK;
}

// Replaces each source by its tanh, and adds up that function's slopes.
GS_VECTORISED static void apply_contrast(double *sources, int rows, int n, double *slopes) {
    for (int i = 0; i < rows; i++)
        for (int k = 0; k < n; k++) {
            const double contrast = gs_tanh((float)sources[i * n + k]);
            sources[i * n + k] = contrast;
            slopes[k] += 1 - contrast * contrast;
        }
}

// For each direction w, the sum over all rows z of z tanh(w.z) - w tanh'(w.z).
static double *newton_step(gs_pool *pool, gs_comm *comm, const unmixing *ica) {
    const int n = ica->size;
    double *step = GS_NEW(pool, double, n *n + n), *slopes = step + n * n;
    double *white = GS_NEW(pool, double, BLOCK_ROWS *n);
    double *sources = GS_NEW(pool, double, BLOCK_ROWS *n);
    for (int64_t first = 0; first < ica->rows; first += BLOCK_ROWS) {
        const int rows = (int)gs_min(ica->rows - first, BLOCK_ROWS);
        for (int i = 0; i < rows; i++)
            for (int k = 0; k < n; k++)
                white[i * n + k] =
                    ica->principal[(first + i) * ica->stride + k] * ica->whitening[k];
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, n, n, 1, white, n, ica->rotation,
                    n, 0, sources, n);
        apply_contrast(sources, rows, n, slopes);
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, rows, 1, sources, n, white, n, 1,
                    step, n);
    }
    gs_sum_reals(comm, step, n * n + n);
    for (int k = 0; k < n; k++)
        cblas_daxpy(n, -slopes[k], ica->rotation + k * n, 1, step + k * n, 1);
    return step;
}

static gs_status iterate(gs_job *job, unmixing *ica, bool *settled) {
    GS_SCRATCH(scratch);
    const int n = ica->size;
    const double *before = gs_copy(scratch, ica->rotation, n * n, sizeof *before);
    GS_TRY(orthonormalise(job, newton_step(scratch, job->comm, ica), n, ica->rotation));
    bool moved = false;
    for (int k = 0; k < n; k++)
        moved |= 1 - fabs(cblas_ddot(n, before + k * n, 1, ica->rotation + k * n, 1)) > TOLERANCE;
    *settled = !gs_any(job->comm, moved);
    return GS_OK;
}

static gs_status find_rotation(gs_job *job, unmixing *ica, uint64_t seed) {
    GS_SCRATCH(scratch);
    const int n = ica->size;
    double *start = GS_NEW(scratch, double, n *n);
    for (int i = 0; i < n * n; i++)
        start[i] = gs_normal(gs_stream(seed, "ica start", i));
    GS_TRY(orthonormalise(job, start, n, ica->rotation));
    bool settled = false;
    for (int iteration = 0; iteration < MOST_ITERATIONS && !settled; iteration++)
        GS_TRY(iterate(job, ica, &settled));
    if (!settled)
        gs_say(job,
               "ICA did not settle in %d iterations: some components are close to Gaussian. "
               "They stay valid features; fewer --components may settle.",
               MOST_ITERATIONS);
    return GS_OK;
}

// Folds the whitening and the rotation into the components, each with its largest entry positive.
static void rotate_components(const unmixing *ica, gs_projection *projection) {
    GS_SCRATCH(scratch);
    const int64_t n = ica->size, inputs = projection->inputs;
    const float *principal = gs_copy(scratch, projection->components, n * inputs, sizeof(float));
    for (int64_t k = 0; k < n; k++) {
        float *component = projection->components + k * inputs;
        for (int64_t j = 0; j < inputs; j++) {
            double sum = 0;
            for (int64_t i = 0; i < n; i++)
                sum += ica->rotation[k * n + i] * ica->whitening[i] * principal[i * inputs + j];
            component[j] = (float)sum;
        }
        if (component[cblas_isamax((int)inputs, component, 1)] < 0)
            cblas_sscal((int)inputs, -1, component, 1);
    }
}

static gs_status fit(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    gs_projection projection;
    GS_TRY(gs_principal_components(job, scratch, training, model, &projection));
    const double *variance = gs_state_find(model, "variance")->data;
    double *whitening = GS_NEW(scratch, double, projection.outputs);
    int size = 0;
    for (; size < projection.outputs && variance[size] > 0; size++)
        whitening[size] = (float)(1 / sqrt(variance[size]));
    gs_state_remove(model, "variance");
    if (size == 0)
        return GS_OK;
    const gs_rows rows = gs_projection_rows(scratch, training);
    float *principal = GS_NEW(scratch, float, rows.count *projection.outputs);
    gs_project(&projection, &rows, principal);
    unmixing ica = {.size = size,
                    .rows = rows.count,
                    .principal = principal,
                    .stride = projection.outputs,
                    .whitening = whitening,
                    .rotation = GS_NEW(scratch, double, size *size)};
    GS_TRY(find_rotation(job, &ica, training->seed));
    rotate_components(&ica, &projection);
    return GS_OK;
}

static gs_status open_ica(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    return gs_projection_open(pool, model, inputs, "ic", mapper, error);
}

const gs_stage gs_ica_stage = {
    .name = "ica",
    .traits = GS_SCALES,
    .options = "components",
    .fit = fit,
    .open = open_ica,
    .memory = gs_projection_memory,
};
