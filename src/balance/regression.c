#include "src/balance/regression.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <string.h>

// Rows of products that are kept beyond those of the terms, since a term that left often returns.
enum { SPARE_ROWS = 48 };

// The series that multiply_panel_together takes.
enum { TOGETHER = 3 };

// Rows of the whitened columns' products with each other, made when a column first enters.
struct gs_products {
    int32_t width, rows, next;
    double **row;
    int32_t *column_of_row, *row_of_column; // -1 for none
    double *series, *direction, *weights;
};

gs_regression gs_regression_create(gs_pool *pool, const gs_noise *noise) {
    return (gs_regression){.pool = pool, .noise = noise, .steps = noise->steps};
}

static float *column_start(const gs_regression *fit, int32_t column) {
    return fit->panels[column / GS_PANEL] + column % GS_PANEL;
}

int32_t gs_regression_add_column(gs_regression *fit, const float *values) {
    const int32_t column = fit->columns++;
    if (column % GS_PANEL == 0) {
        fit->panels = gs_reserve(fit->pool, fit->panels, &fit->panel_capacity,
                                 column / GS_PANEL + 1, sizeof *fit->panels);
        fit->panels[column / GS_PANEL] = GS_NEW(fit->pool, float, fit->steps *GS_PANEL);
    }
    float *start = column_start(fit, column);
    for (int64_t t = 0; t < fit->steps; t++)
        start[t * GS_PANEL] = values[t];
    return column;
}

void gs_regression_accumulate(const gs_regression *fit, int32_t column, double factor,
                              float *series) {
    const float *start = column_start(fit, column);
    for (int64_t t = 0; t < fit->steps; t++)
        series[t] += (float)factor * start[t * GS_PANEL];
}

// Sums are doubles, since a large thief's column is explained to one part in millions.
GS_VECTORISED static void multiply_panel(const float *panel, const double *series, int64_t steps,
                                         double *products) {
    double sums[GS_PANEL] = {0};
    for (int64_t t = 0; t < steps; t++)
        for (int i = 0; i < GS_PANEL; i++)
            sums[i] += series[t] * panel[t * GS_PANEL + i];
    memcpy(products, sums, sizeof sums);
}

// The same for several series, which share the work of loading the panel. Half of it at a time
// keeps all the sums in registers.
GS_VECTORISED static void multiply_panel_together(const float *panel, const double *series,
                                                  int64_t steps, double *const *products,
                                                  int32_t at) {
    enum { HALF = GS_PANEL / 2 };
    for (int first = 0; first < GS_PANEL; first += HALF) {
        double one[HALF] = {0}, two[HALF] = {0}, three[HALF] = {0};
        for (int64_t t = 0; t < steps; t++) {
            for (int i = 0; i < HALF; i++) {
                const double value = panel[t * GS_PANEL + first + i];
                one[i] += series[t] * value;
                two[i] += series[steps + t] * value;
                three[i] += series[2 * steps + t] * value;
            }
        }
        memcpy(products[0] + at + first, one, sizeof one);
        memcpy(products[1] + at + first, two, sizeof two);
        memcpy(products[2] + at + first, three, sizeof three);
    }
}

static void divide_by_noise(const gs_regression *fit, const float *values, int64_t stride,
                            double *series) {
    for (int64_t t = 0; t < fit->steps; t++)
        series[t] = values[t * stride];
    gs_noise_divide(fit->noise, series);
}

static bool is_in_fit(const gs_regression *fit, int32_t column) {
    for (int32_t k = 0; k < fit->count; k++)
        if (fit->terms[k].column == column)
            return true;
    return false;
}

// Gives a column a row, which is not filled yet.
static double *claim_row(const gs_regression *fit, int32_t column) {
    struct gs_products *products = fit->products;
    int32_t row;
    do
        row = products->next++ % products->rows;
    while (is_in_fit(fit, products->column_of_row[row]));
    if (products->row[row])
        products->row_of_column[products->column_of_row[row]] = -1;
    else
        products->row[row] = gs_alloc_unset(fit->fit_pool, products->width, sizeof(double));
    products->column_of_row[row] = column;
    products->row_of_column[column] = row;
    return products->row[row];
}

static const double *products_of(const gs_regression *fit, int32_t column) {
    const struct gs_products *products = fit->products;
    if (products->row_of_column[column] >= 0)
        return products->row[products->row_of_column[column]];
    double *row = claim_row(fit, column);
    divide_by_noise(fit, column_start(fit, column), GS_PANEL, products->series);
    for (int32_t first = 0; first < products->width; first += GS_PANEL)
        multiply_panel(fit->panels[first / GS_PANEL], products->series, fit->steps, row + first);
    return row;
}

// The information and scores with no term in the fit, and the rows of the terms that will enter.
static void multiply_afresh(const gs_regression *fit, const float *loss, const gs_term *terms,
                            int32_t count) {
    GS_SCRATCH(scratch);
    const int64_t steps = fit->steps, rows = gs_ceil_div(count + 1, TOGETHER) * TOGETHER;
    double *series = GS_NEW(scratch, double, rows *steps);
    double **products = GS_NEW(scratch, double *, rows);
    for (int32_t k = 0; k < rows; k++) {
        if (k < count)
            divide_by_noise(fit, column_start(fit, terms[k].column), GS_PANEL, series + k * steps);
        products[k] = k < count    ? claim_row(fit, terms[k].column)
                      : k == count ? fit->score
                                   : fit->products->direction;
    }
    divide_by_noise(fit, loss, 1, series + count * steps);
    for (int32_t first = 0; first < fit->products->width; first += GS_PANEL) {
        const float *panel = fit->panels[first / GS_PANEL];
        gs_noise_measure_panel(fit->noise, panel, fit->information + first);
        for (int64_t k = 0; k < rows; k += TOGETHER)
            multiply_panel_together(panel, series + k * steps, steps, products + k, first);
    }
}

static int32_t *all_unset(gs_pool *pool, int32_t count) {
    return memset(gs_alloc_unset(pool, count, sizeof(int32_t)), -1, count * sizeof(int32_t));
}

void gs_regression_restart(gs_regression *fit, const float *loss, int32_t capacity) {
    const gs_regression old = *fit;
    const int32_t width = (int32_t)gs_ceil_div(fit->columns, GS_PANEL) * GS_PANEL;
    const int32_t rows = capacity + SPARE_ROWS;
    gs_pool *pool = fit->fit_pool = gs_pool_create(fit->pool);
    fit->count = 0;
    fit->capacity = capacity;
    fit->terms = GS_NEW(pool, gs_term, capacity);
    fit->coefficient = GS_NEW(pool, double, capacity);
    fit->covariance = GS_NEW(pool, double, capacity *capacity);
    fit->information = GS_NEW(pool, double, width);
    fit->score = GS_NEW(pool, double, width);
    fit->products = GS_NEW(pool, struct gs_products, 1);
    *fit->products = (struct gs_products){.width = width,
                                          .rows = rows,
                                          .row = GS_NEW(pool, double *, rows),
                                          .column_of_row = all_unset(pool, rows),
                                          .row_of_column = all_unset(pool, width),
                                          .series = GS_NEW(pool, double, fit->steps),
                                          .direction = GS_NEW(pool, double, width),
                                          .weights = GS_NEW(pool, double, capacity)};
    multiply_afresh(fit, loss, old.terms, old.count);
    for (int32_t k = 0; k < old.count; k++)
        gs_regression_enter(fit, old.terms[k]);
    gs_pool_destroy(old.fit_pool);
}

GS_VECTORISED static void add_multiple(double *sums, const double *values, double factor,
                                       int32_t count) {
    for (int32_t i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

GS_VECTORISED static void shift_columns(const gs_regression *fit, double of_information,
                                        double of_score) {
    const double *direction = fit->products->direction;
    for (int32_t i = 0; i < fit->products->width; i++) {
        fit->information[i] += of_information * direction[i] * direction[i];
        fit->score[i] += of_score * direction[i];
    }
}

static double *covariances_of(const gs_regression *fit, int32_t position) {
    return fit->covariance + position * fit->capacity;
}

void gs_regression_enter(gs_regression *fit, gs_term term) {
    const int32_t count = fit->count, width = fit->products->width;
    const double *own = products_of(fit, term.column);
    double *direction = fit->products->direction, *weights = fit->products->weights;
    // The weights are those with which the terms in the fit stand in for the new column.
    memset(weights, 0, count * sizeof *weights);
    for (int32_t k = 0; k < count; k++)
        add_multiple(weights, covariances_of(fit, k), own[fit->terms[k].column], count);
    memcpy(direction, own, width * sizeof *own);
    for (int32_t k = 0; k < count; k++)
        add_multiple(direction, products_of(fit, fit->terms[k].column), -weights[k], width);
    const double information = fit->information[term.column];
    const double variance = 1 / (1 / (double)term.variance + (information > 0 ? information : 0));
    const double coefficient =
        (term.mean / (double)term.variance + fit->score[term.column]) * variance;
    shift_columns(fit, -variance, -coefficient);
    for (int32_t k = 0; k < count; k++) {
        add_multiple(covariances_of(fit, k), weights, weights[k] * variance, count);
        covariances_of(fit, k)[count] = covariances_of(fit, count)[k] = -weights[k] * variance;
        fit->coefficient[k] -= weights[k] * coefficient;
    }
    covariances_of(fit, count)[count] = variance;
    fit->coefficient[count] = coefficient;
    fit->terms[fit->count++] = term;
}

void gs_regression_leave(gs_regression *fit, int32_t position) {
    const int32_t count = fit->count, last = count - 1, width = fit->products->width;
    double *direction = fit->products->direction, *weights = fit->products->weights;
    memcpy(weights, covariances_of(fit, position), count * sizeof *weights);
    const double precision = 1 / weights[position], pull = fit->coefficient[position] * precision;
    memset(direction, 0, width * sizeof *direction);
    for (int32_t k = 0; k < count; k++) {
        add_multiple(direction, products_of(fit, fit->terms[k].column), weights[k], width);
        add_multiple(covariances_of(fit, k), weights, -weights[k] * precision, count);
        fit->coefficient[k] -= weights[k] * pull;
    }
    shift_columns(fit, precision, pull);
    memmove(covariances_of(fit, position), covariances_of(fit, last), count * sizeof(double));
    for (int32_t k = 0; k < last; k++)
        covariances_of(fit, k)[position] = covariances_of(fit, k)[last];
    fit->coefficient[position] = fit->coefficient[last];
    fit->terms[position] = fit->terms[last];
    fit->count--;
}

void gs_regression_without(const gs_regression *fit, int32_t position, int32_t column,
                           double *information, double *score) {
    const double *weights = covariances_of(fit, position);
    double direction = 0;
    for (int32_t k = 0; k < fit->count; k++)
        direction += weights[k] * products_of(fit, fit->terms[k].column)[column];
    *information = fit->information[column] + direction * direction / weights[position];
    *score = fit->score[column] + direction * fit->coefficient[position] / weights[position];
}

double gs_regression_residuals(const gs_regression *fit, const float *loss, float *residuals) {
    memcpy(residuals, loss, fit->steps * sizeof *loss);
    double used_up = 0;
    for (int32_t k = 0; k < fit->count; k++) {
        gs_regression_accumulate(fit, fit->terms[k].column, -fit->coefficient[k], residuals);
        used_up += 1 - covariances_of(fit, k)[k] / fit->terms[k].variance;
    }
    return used_up;
}
