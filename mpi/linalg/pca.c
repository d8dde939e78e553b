// Principal components: the leading eigenvectors of the scaled rows' covariance.
#include "mpi/linalg/gram.h"
#include "mpi/linalg/projection.h"
#include "mpi/linalg/solve.h"
#include "mpi/train/scale.h"
#include "src/base/numeric.h"

#include <inttypes.h>

// Every rank holds the covariance, which takes 512 MB at the limit.
enum { MOST_INPUTS = 8192 };
// A variance below this share of the largest is only the rounding error of the inputs.
static const double LEAST_VARIANCE = 1e-13;

static double *column_means(gs_pool *pool, gs_comm *comm, const gs_scaler *scaler,
                            const gs_rows *rows, int64_t total) {
    float *scaled = GS_NEW(pool, float, scaler->steps);
    double *mean = GS_NEW(pool, double, scaler->steps);
    for (int64_t i = 0; i < rows->count; i++) {
        gs_scale_and_fill_row(scaler, gs_row(rows, i), scaled);
        for (int64_t j = 0; j < scaler->steps; j++)
            mean[j] += scaled[j];
    }
    gs_sum_reals(comm, mean, scaler->steps);
    for (int64_t j = 0; j < scaler->steps; j++)
        mean[j] /= (double)total;
    return mean;
}

static const double *scatter_matrix(gs_pool *pool, gs_comm *comm, const gs_projection *projection,
                                    const gs_rows *rows) {
    float *scaled = GS_NEW(pool, float, projection->inputs);
    gs_gram gram = gs_gram_begin(pool, projection->inputs);
    for (int64_t i = 0; i < rows->count; i++) {
        gs_scale_and_fill_row(&projection->scaler, gs_row(rows, i), scaled);
        double *centred = gs_gram_next_row(&gram);
        for (int64_t j = 0; j < projection->inputs; j++)
            centred[j] = (double)scaled[j] - projection->mean[j];
    }
    return gs_gram_finish(comm, &gram);
}

static gs_status find_components(gs_job *job, const gs_rows *rows, int64_t total,
                                 gs_projection *projection, double *variance) {
    GS_SCRATCH(scratch);
    const int64_t inputs = projection->inputs, outputs = projection->outputs;
    const double *mean = column_means(scratch, job->comm, &projection->scaler, rows, total);
    for (int64_t j = 0; j < inputs; j++)
        projection->mean[j] = (float)mean[j];
    double *values = GS_NEW(scratch, double, outputs);
    double *vectors = GS_NEW(scratch, double, outputs *inputs);
    GS_TRY(gs_symmetric_eigen(job, scatter_matrix(scratch, job->comm, projection, rows), inputs,
                              outputs, values, vectors));
    for (int64_t k = 0; k < gs_min(outputs, total - 1); k++) {
        if (values[k] <= LEAST_VARIANCE * values[0])
            break;
        variance[k] = values[k] / (double)(total - 1);
        for (int64_t j = 0; j < inputs; j++)
            projection->components[k * inputs + j] = (float)vectors[k * inputs + j];
    }
    return GS_OK;
}

gs_status gs_principal_components(gs_job *job, gs_pool *pool, const gs_training *training,
                                  gs_state *model, gs_projection *projection) {
    const gs_rows rows = gs_projection_rows(pool, training);
    const int64_t inputs = rows.table->columns->steps, total = gs_total(job->comm, rows.count);
    const int64_t outputs = gs_min(training->options.projection.components, inputs);
    if (inputs > MOST_INPUTS)
        return GS_FAIL(&job->error,
                       "PCA and ICA take at most %d steps, and the series have %" PRId64
                       "; lengthen --step, or shorten the period with --from and --to",
                       MOST_INPUTS, inputs);
    if (total < 2)
        return GS_FAIL(&job->error, "PCA and ICA need at least 2 training meters");
    *projection = (gs_projection){
        .scaler = gs_scaler_fit(job, pool, training, GS_SCALE_LOG, model),
        .inputs = inputs,
        .outputs = outputs,
        .mean = gs_state_put(model, "mean", GS_F32, 1, inputs, NULL)->data,
        .components = gs_state_put(model, "components", GS_F32, outputs, inputs, NULL)->data};
    return find_components(job, &rows, total, projection,
                           gs_state_put(model, "variance", GS_F64, outputs, 1, NULL)->data);
}

static gs_status fit(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    gs_projection projection;
    return gs_principal_components(job, scratch, training, model, &projection);
}

static gs_status open_pca(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    return gs_projection_open(pool, model, inputs, "pc", mapper, error);
}

const gs_stage gs_pca_stage = {
    .name = "pca",
    .traits = GS_SCALES,
    .options = "components",
    .fit = fit,
    .open = open_pca,
    .memory = gs_projection_memory,
};
