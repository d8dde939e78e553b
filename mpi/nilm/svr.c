// Support vector regression with an RBF kernel, by Nystrom's method: the function is a weighted sum
// of kernels around a few landmark rows. The weights are fitted by iteratively reweighted least
// squares. Each round sums the normal equations over all ranks' rows, and solves them.
//
// A model holds `landmarks` F32 [count][width], `gamma`, and `coefficients` F64 [count + 1]: one
// for the kernel with each landmark, then a constant.
#include "mpi/job/loop.h"
#include "mpi/linalg/gram.h"
#include "mpi/linalg/solve.h"
#include "mpi/nilm/method.h"
#include "src/base/vector_math.h"
#include "src/nilm/distances.h"

#include <math.h>

enum { ROUNDS = 12 };
// The loss is max(0, |error| - EPSILON), in units of the appliance's power, summed over the rows,
// plus half the function's squared norm divided by COST.
static const double EPSILON = 0.01, COST = 3;
// Keeps the system positive definite when landmarks coincide.
static const double JITTER = 1e-2;

typedef struct {
    gs_points landmarks;
    double gamma;
    double *coefficients;
} svr;

typedef struct {
    svr model;
    const gs_rows *rows;
    double *penalty; // the kernel among the landmarks, over COST
    gs_state *saved;
} fitting;

GS_VECTORISED static void to_kernel(float *distances, int64_t count, float gamma) {
    for (int64_t i = 0; i < count; i++)
        distances[i] = gs_exp(-gamma * distances[i]);
}

// For the rows from `first` on, as many as fit one product.
static const float *kernel_rows(const svr *self, const gs_rows *rows, int64_t first) {
    const gs_rows some = gs_rows_slice(rows, first, gs_min(GS_DISTANCE_ROWS, rows->count - first));
    float *values = gs_squared_distances(&self->landmarks, &some);
    to_kernel(values, some.count * self->landmarks.count, (float)self->gamma);
    return values;
}

// Returns row i's kernel values, given the previous row's. It computes a block of rows when needed.
static const float *next_kernel(const svr *self, const gs_rows *rows, int64_t i,
                                const float *before) {
    return i % GS_DISTANCE_ROWS ? before + self->landmarks.count : kernel_rows(self, rows, i);
}

static double predict(const svr *self, const float *kernel) {
    double sum = self->coefficients[self->landmarks.count];
    for (int64_t k = 0; k < self->landmarks.count; k++)
        sum += self->coefficients[k] * kernel[k];
    return sum;
}

// Replaces each row's loss by the parabola that touches it from above at the present error, and
// minimises their sum. The loss is half of |error - EPSILON| + |error + EPSILON|, less a constant.
static gs_status reweigh(gs_job *job, void *learner, gs_pace *pace) {
    GS_SCRATCH(scratch);
    fitting *fit = learner;
    const int64_t count = fit->model.landmarks.count, order = count + 1;
    gs_gram gram = gs_gram_begin(scratch, order);
    double *right_side = GS_NEW(scratch, double, order);
    const float *kernel = NULL;
    for (int64_t i = 0; i < fit->rows->count; i++) {
        kernel = next_kernel(&fit->model, fit->rows, i, kernel);
        const double target = gs_row_target(fit->rows, i);
        const double error = pace->done ? predict(&fit->model, kernel) - target : 1;
        const double above = 0.5 / fmax(fabs(error - EPSILON), EPSILON);
        const double below = 0.5 / fmax(fabs(error + EPSILON), EPSILON);
        const double weighted_target = above * (target + EPSILON) + below * (target - EPSILON);
        double *row = gs_gram_next_row(&gram);
        const double root = row[count] = sqrt(above + below);
        for (int64_t k = 0; k < count; k++) {
            row[k] = root * kernel[k];
            right_side[k] += weighted_target * kernel[k];
        }
        right_side[count] += weighted_target;
    }
    double *matrix = gs_gram_finish(job->comm, &gram);
    gs_sum_reals(job->comm, right_side, order);
    for (int64_t i = 0; i < count * count; i++)
        matrix[i / count * order + i % count] += fit->penalty[i];
    GS_TRY(gs_ridge_solve(job, matrix, order, JITTER, right_side));
    memcpy(fit->model.coefficients, right_side, (size_t)order * sizeof *right_side);
    gs_state_put_int(fit->saved, "rounds", ++pace->done);
    return GS_OK;
}

// The rows are random draws, so the first of them serve as landmarks. Gamma is one over the mean
// squared distance between two of them.
static void begin_model(gs_comm *comm, const gs_rows *rows, int64_t wanted, gs_state *model) {
    const int64_t own = gs_clamp(wanted - gs_total_before(comm, rows->count), 0, rows->count);
    const gs_rows first = gs_rows_slice(rows, 0, own);
    gs_gather_rows(comm, &first, model, "landmarks");
    const gs_state *landmarks = gs_state_find(model, "landmarks");
    const float *values = landmarks->data;
    const int64_t size = landmarks->rows * landmarks->columns;
    double squares = 0;
    for (int64_t i = 0; i < size; i++)
        squares += pow(values[i] - values[(i + landmarks->columns) % size], 2);
    gs_state_put_real(model, "gamma", (double)landmarks->rows / fmax(squares, 1));
    gs_state_put(model, "coefficients", GS_F64, landmarks->rows + 1, 1, NULL);
    gs_state_put_int(model, "rounds", 0);
}

static gs_status load(gs_pool *pool, const gs_state *model, int64_t width, svr *self,
                      gs_error *error) {
    const gs_state *landmarks, *coefficients;
    GS_TRY(gs_state_get_finite(model, "landmarks", GS_F32, GS_ANY, width, &landmarks, error));
    GS_TRY(gs_state_get_finite(model, "coefficients", GS_F64, landmarks->rows + 1, 1, &coefficients,
                               error));
    GS_TRY(gs_state_get_real(model, "gamma", &self->gamma, error));
    if (!landmarks->rows)
        return GS_FAIL(error, "it has no landmarks");
    self->landmarks = gs_points_create(pool, landmarks->data, landmarks->rows, width);
    self->coefficients = coefficients->data;
    return GS_OK;
}

static double *penalty_of(gs_pool *pool, const svr *self, const gs_state *landmarks) {
    const int64_t count = landmarks->rows;
    const gs_table table = {count, landmarks->columns, landmarks->data};
    const gs_rows rows = gs_all_rows(pool, &table);
    double *penalty = gs_alloc(pool, count * count, sizeof(double));
    const float *kernel = NULL;
    for (int64_t i = 0; i < count; i++) {
        kernel = next_kernel(self, &rows, i, kernel);
        for (int64_t k = 0; k <= i; k++)
            penalty[i * count + k] = penalty[k * count + i] = kernel[k] / COST;
    }
    return penalty;
}

static gs_status fit_svr(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    if (!model->first_child)
        begin_model(job->comm, &training->train, training->options.landmarks, model);
    fitting fit = {.rows = &training->train, .saved = model};
    gs_pace pace = {.total = ROUNDS};
    GS_TRY(load(scratch, model, fit.rows->table->width, &fit.model, &job->error));
    GS_TRY(gs_state_get_int(model, "rounds", 0, ROUNDS, &pace.done, &job->error));
    fit.penalty = penalty_of(scratch, &fit.model, gs_state_find(model, "landmarks"));
    return gs_run_learner(job, &(gs_learner){"svr", &fit, reweigh}, &pace);
}

static void apply_svr(void *self, const gs_rows *rows, float *out) {
    const float *kernel = NULL;
    for (int64_t i = 0; i < rows->count; i++) {
        kernel = next_kernel(self, rows, i, kernel);
        out[i] = (float)predict(self, kernel);
    }
}

static gs_status open_svr(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                          gs_mapper *mapper, gs_error *error) {
    *mapper = (gs_mapper){gs_score_column(), GS_NEW(pool, svr, 1), apply_svr};
    return load(pool, model, inputs->steps, mapper->self, error);
}

const gs_stage gs_svr_stage = {
    .name = "svr",
    .options = "landmarks",
    .fit = fit_svr,
    .open = open_svr,
};
