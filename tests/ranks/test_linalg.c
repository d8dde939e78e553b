#include "mpi/linalg/gram.h"
#include "mpi/linalg/solve.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "tests/support/ranks.h"
#include "tests/support/synthetic.h"

static const int RANK_COUNTS[] = {1, 2, 3, 4, 6};

static void on_each_rank_count(rank_work work, void *argument) {
    for (int i = 0; i < GS_COUNT(RANK_COUNTS); i++)
        on_ranks(RANK_COUNTS[i], work, argument);
}

// The second-difference matrix, whose eigenvectors are sine waves.
static double *second_differences(gs_pool *pool, int64_t n) {
    double *matrix = GS_NEW(pool, double, n *n);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = gs_max(0, i - 1); j < gs_min(n, i + 2); j++)
            matrix[i * n + j] = i == j ? 2 : -1;
    return matrix;
}

static uint64_t find_sine_waves(gs_job *job, void *order) {
    GS_SCRATCH(pool);
    const int64_t n = *(int64_t *)order, count = gs_min(n, 4);
    double values[4], *vectors = GS_NEW(pool, double, count *n);
    assert_ok(gs_symmetric_eigen(job, second_differences(pool, n), n, count, values, vectors),
              &job->error);
    for (int64_t k = 0; k < count; k++) {
        const double angle = M_PI * (double)(n - k) / (double)(n + 1);
        const double scale = copysign(sqrt(2.0 / (double)(n + 1)), vectors[k * n]);
        assert_near(values[k], 2 - 2 * cos(angle), 1e-12);
        for (int64_t i = 0; i < n; i++)
            assert_near(vectors[k * n + i], scale * sin(angle * (double)(i + 1)), 1e-8);
    }
    return gs_hash(vectors, (size_t)(count * n) * sizeof *vectors, 0);
}

TEST(eigenvectors_are_right_on_any_grid) {
    int64_t orders[] = {1, 5, 100, 200};
    for (int i = 0; i < GS_COUNT(orders); i++)
        on_each_rank_count(find_sine_waves, &orders[i]);
}

static uint64_t recover_weights(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    const int64_t n = 150;
    const double ridge = 0.5;
    gs_gram gram = gs_gram_begin(pool, n);
    double *side = GS_NEW(pool, double, n);
    for (int64_t row = job->comm->rank; row < 600; row += job->comm->size) {
        double *x = gs_gram_next_row(&gram), y = 0;
        for (int64_t j = 0; j < n; j++) {
            x[j] = gs_normal(gs_draw(row, j));
            y += x[j] * (double)j;
        }
        for (int64_t j = 0; j < n; j++)
            side[j] += x[j] * y;
    }
    const double *matrix = gs_gram_finish(job->comm, &gram);
    gs_sum_reals(job->comm, side, n);
    for (int64_t j = 0; j < n; j++)
        side[j] += ridge * (double)j;
    assert_ok(gs_ridge_solve(job, matrix, n, ridge, side), &job->error);
    for (int64_t j = 0; j < n; j++)
        assert_near(side[j], j, 1e-9);
    assert_refused(gs_ridge_solve(job, matrix, n, -1e9, side), &job->error, "no single solution");
    return 0;
}

TEST(ridge_regression_recovers_its_weights) {
    on_each_rank_count(recover_weights, NULL);
}

static float *fit_and_apply(gs_job *job, gs_pool *pool, const gs_stage *stage,
                            const gs_table *table, int64_t components) {
    gs_options options = gs_default_options();
    options.projection.components = components;
    assert_ok(gs_options_set(&options, GS_MODEL_OPTIONS, "scaling", "none", &job->error),
              &job->error);
    const gs_training training = synthetic_training(pool, table, &options, 0);
    gs_state *model = gs_state_create(pool);
    gs_mapper mapper;
    assert_ok(stage->fit(job, &training, model), &job->error);
    assert_ok(stage->open(pool, model, table->columns, &mapper, &job->error), &job->error);
    assert_int_equal(mapper.columns.steps, components);
    float *out = GS_NEW(pool, float, table->count *components);
    mapper.apply(mapper.self, &training.train, out);
    gs_state_put(model, "components", GS_F32, components, 1, NULL);
    assert_refused(stage->open(pool, model, table->columns, &mapper, &job->error), &job->error,
                   "components");
    return out;
}

enum { SOURCES = 3, MIXED_ROWS = 3000, MIXED_WIDTH = 6 };

// Uniform, two-valued and Laplace, each with mean 0 and variance 1.
static double source(uint64_t key, int which) {
    const double u = gs_uniform(gs_draw(key, which)) - 0.5;
    return which == 0 ? u * sqrt(12) : copysign(which == 1 ? 1 : log(1 - 2 * fabs(u)) / sqrt(2), u);
}

static uint64_t separate_sources(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    gs_table *table = synthetic_table(pool, job->comm, MIXED_ROWS, MIXED_WIDTH, 0, 1);
    float *mixed = GS_NEW(pool, float, table->count *MIXED_WIDTH);
    for (int64_t i = 0; i < table->count * MIXED_WIDTH; i++)
        for (int s = 0; s < SOURCES; s++)
            mixed[i] += (float)(source(table->key[i / MIXED_WIDTH], s) *
                                gs_uniform(gs_stream(s, "mixing", i % MIXED_WIDTH)));
    table->values = mixed;
    const float *found = fit_and_apply(job, pool, &gs_ica_stage, table, SOURCES + 1);
    for (int s = 0; s < SOURCES; s++) {
        double sums[SOURCES + 1] = {0}, best = 0;
        for (int64_t i = 0; i < table->count * (SOURCES + 1); i++)
            sums[i % (SOURCES + 1)] += found[i] * source(table->key[i / (SOURCES + 1)], s);
        gs_sum_reals(job->comm, sums, SOURCES + 1);
        for (int k = 0; k < SOURCES; k++)
            best = fmax(best, fabs(sums[k]) / MIXED_ROWS);
        assert_near(best, 1, 0.04);
        assert_near(sums[SOURCES], 0, 0);
    }
    return 0;
}

TEST(ica_separates_mixed_sources_and_leaves_the_spare_component_zero) {
    on_each_rank_count(separate_sources, NULL);
}

static uint64_t project_degenerate_rows(gs_job *job, void *stage) {
    GS_SCRATCH(pool);
    gs_table *table = synthetic_table(pool, job->comm, 3, 5, 0.2, 1);
    const float *out = fit_and_apply(job, pool, stage, table, 5);
    for (int64_t i = 0; i < table->count * 5; i++)
        assert_true(i % 5 < 2 ? isfinite(out[i]) : out[i] == 0);
    table->values = GS_NEW(pool, float, table->count * 5);
    out = fit_and_apply(job, pool, stage, table, 5);
    for (int64_t i = 0; i < table->count * 5; i++)
        assert_near(out[i], 0, 0);
    return 0;
}

TEST(few_or_constant_rows_give_finite_features) {
    on_ranks(4, project_degenerate_rows, (void *)&gs_pca_stage);
    on_ranks(4, project_degenerate_rows, (void *)&gs_ica_stage);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eigenvectors_are_right_on_any_grid),
        cmocka_unit_test(ridge_regression_recovers_its_weights),
        cmocka_unit_test(ica_separates_mixed_sources_and_leaves_the_spare_component_zero),
        cmocka_unit_test(few_or_constant_rows_give_finite_features),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
