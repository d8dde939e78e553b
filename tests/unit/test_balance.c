// The regression's running figures against their definitions, the noise, and rows set aside.
#include "mpi/balance/row_store.h"
#include "src/balance/regression.h"
#include "src/balance/words.h"
#include "src/base/random.h"
#include "tests/support/check.h"

enum { STEPS = 24 * 60, METERS = 5, COLUMNS = 40 };

typedef struct {
    gs_books books;
    gs_noise noise;
    float residuals[STEPS];
} noisy_area;

// The noise is 1% white, with a drift of 2% and a daily rhythm. One step has no supply.
static noisy_area *noisy_area_create(gs_pool *pool) {
    gs_rng rng = {.stream = 1};
    float *supply = GS_NEW(pool, float, STEPS), *use = GS_NEW(pool, float, STEPS);
    const float **readings = GS_NEW(pool, const float *, METERS);
    for (int i = 0; i < METERS; i++)
        readings[i] = use;
    noisy_area *area = GS_NEW(pool, noisy_area, 1);
    double drift = 0;
    for (int t = 0; t < STEPS; t++) {
        use[t] = 20;
        supply[t] = t == 100 ? NAN : 100;
        drift = 0.8 * drift + 2 * 0.6 * gs_normal(gs_next(&rng));
        area->residuals[t] = (float)(gs_normal(gs_next(&rng)) + drift + 3 * (t % 24 < 6));
    }
    const gs_columns hours = {GS_STEP_SECONDS, STEPS, .step_seconds = 3600};
    area->books = gs_books_open(pool, &(gs_area){1, hours, supply, readings, METERS});
    area->noise = gs_noise_create(pool, &area->books);
    gs_noise_fit(&area->noise, &area->books, area->residuals, GS_NEW(pool, float, STEPS), 0);
    return area;
}

static double whitened_product(const gs_noise *noise, const float *left, const float *right) {
    double series[STEPS], sum = 0;
    for (int t = 0; t < STEPS; t++)
        series[t] = right[t];
    gs_noise_divide(noise, series);
    for (int t = 0; t < STEPS; t++)
        sum += left[t] * series[t];
    return sum;
}

TEST(the_noise_is_recovered_and_whitened) {
    GS_SCRATCH(pool);
    noisy_area *area = noisy_area_create(pool);
    assert_near(area->noise.white, 0.01, 0.003);
    assert_near(area->noise.drift, 0.02, 0.004);
    assert_true(area->noise.rhythm > 0.6);
    const double squares = whitened_product(&area->noise, area->residuals, area->residuals);
    assert_near(squares / STEPS, 1, 0.05);
    area->residuals[100] = 1000;
    assert_near(whitened_product(&area->noise, area->residuals, area->residuals), squares, 1e-3);
}

// At the posterior mean, each term's score balances the pull of its prior. A column's information
// is its product with itself, less the part that goes through the terms' covariance.
static void check_fit(const gs_regression *fit, float (*columns)[STEPS], const float *loss) {
    float residuals[STEPS];
    gs_regression_residuals(fit, loss, residuals);
    for (int32_t k = 0; k < fit->count; k++)
        assert_near(whitened_product(fit->noise, columns[fit->terms[k].column], residuals),
                    (fit->coefficient[k] - fit->terms[k].mean) / fit->terms[k].variance, 1e-2);
    for (int32_t column = 0; column < COLUMNS; column++) {
        const float *values = columns[column];
        double information = whitened_product(fit->noise, values, values), products[COLUMNS];
        for (int32_t k = 0; k < fit->count; k++)
            products[k] = whitened_product(fit->noise, values, columns[fit->terms[k].column]);
        for (int32_t k = 0; k < fit->count; k++)
            for (int32_t l = 0; l < fit->count; l++)
                information -= products[k] * fit->covariance[k * fit->capacity + l] * products[l];
        assert_near(fit->information[column], information, 1e-6);
        assert_near(fit->score[column], whitened_product(fit->noise, values, residuals), 1e-2);
    }
}

TEST(terms_enter_and_leave_as_a_fresh_fit_would_have_it) {
    GS_SCRATCH(pool);
    const noisy_area *area = noisy_area_create(pool);
    gs_regression fit = gs_regression_create(pool, &area->noise);
    float(*columns)[STEPS] = gs_alloc(pool, COLUMNS, sizeof *columns);
    gs_rng rng = {.stream = 2};
    for (int column = 0; column < COLUMNS; column++) {
        for (int t = 0; t < STEPS; t++)
            columns[column][t] = (float)(3 + t % 24 * 0.1 + gs_normal(gs_next(&rng)));
        gs_regression_add_column(&fit, columns[column]);
    }
    gs_regression_restart(&fit, area->residuals, 8);
    for (int32_t column = 1; column < COLUMNS; column += 9)
        gs_regression_enter(&fit, (gs_term){column, column, 0.5f, 0.25f});
    check_fit(&fit, columns, area->residuals);
    double information, score;
    gs_regression_without(&fit, 1, 33, &information, &score);
    gs_regression_leave(&fit, 1);
    assert_near(fit.information[33], information, 1e-6);
    assert_near(fit.score[33], score, 1e-6);
    check_fit(&fit, columns, area->residuals);
    gs_regression_restart(&fit, area->residuals, 8);
    assert_int_equal(fit.count, 4);
    check_fit(&fit, columns, area->residuals);
}

enum { WIDTH = 1 << 18, ROWS = 40 }; // 40 MB, which is more than a store keeps in memory

static gs_row_store *filled_store(gs_pool *pool, const char *folder) {
    gs_row_store *store = gs_row_store_create(pool, WIDTH, folder);
    float *row = GS_NEW(pool, float, WIDTH);
    for (int i = 0; i < ROWS; i++) {
        row[0] = row[WIDTH - 1] = (float)i;
        assert_int_equal(gs_row_store_add(store, row), i);
    }
    return store;
}

TEST(rows_come_back_from_the_file_and_from_memory) {
    GS_SCRATCH(pool);
    gs_error error;
    gs_row_store *store = filled_store(pool, NULL);
    float *rows = GS_NEW(pool, float, 12 * WIDTH);
    gs_row_store_read(store, 26, 12, rows);
    assert_ok(gs_row_store_check(store, &error), &error);
    for (int i = 0; i < 12; i++)
        assert_near(rows[i * WIDTH] + rows[(i + 1) * WIDTH - 1], 2 * (26 + i), 0);
    assert_refused(gs_row_store_check(filled_store(pool, "absent folder"), &error), &error,
                   "absent folder: cannot keep scratch data");
}

static gs_area_verdict verdict_on(double unexplained_kwh, double uncertainty_kwh) {
    const gs_area_finding area = {.supplied_kwh = 100000,
                                  .unexplained_kwh = unexplained_kwh,
                                  .uncertainty_kwh = uncertainty_kwh};
    return gs_area_verdict_of(&area, (gs_area_counts){0});
}

TEST(a_large_loss_among_noise_is_not_called_balanced) {
    assert_int_equal(verdict_on(7000, 1000), GS_AREA_NO_METER_EXPLAINS);
    assert_int_equal(verdict_on(7000, 4000), GS_AREA_UNCLEAR);
    assert_int_equal(verdict_on(3000, 4000), GS_AREA_BALANCED);
    assert_int_equal(verdict_on(900, 400), GS_AREA_BALANCED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_loss_among_noise_is_not_called_balanced),
        cmocka_unit_test(the_noise_is_recovered_and_whitened),
        cmocka_unit_test(terms_enter_and_leave_as_a_fresh_fit_would_have_it),
        cmocka_unit_test(rows_come_back_from_the_file_and_from_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
