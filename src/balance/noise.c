#include "src/balance/noise.h"

#include "src/base/vector_math.h"

#include <math.h>

enum { SIZES = 8, MEMORIES = 4, TRIALS = SIZES * MEMORIES };

// The drift's variance over the white noise's, and how much of it is left after a step.
static const float drift_sizes[SIZES] = {0.002f, 0.02f, 0.06f, 0.2f, 0.6f, 2, 6, 30};
static const float drift_memories[MEMORIES] = {0.5f, 0.8f, 0.94f, 0.99f};

// As if two more steps had errors of 1%. That keeps a short or an exact series from proving much.
static const double prior_steps = 2, prior_variance = 1e-4;

// An error beyond so many standard deviations is given less weight.
static const double outlier_limit = 3.5;

// The variance of a step without a supply, which leaves it no weight.
static const float unknown = 1e12f;

static float step_variance(const gs_noise *noise, const gs_books *books, int64_t t) {
    const double unit = noise->inverse_scale[t] / noise->white;
    const double variance = (1 + books->gap_variance[t] * unit * unit) * noise->outlier[t];
    return books->counted[t] > 0 && variance < unknown ? (float)variance : unknown;
}

static void set_filter(gs_noise *noise, const float *variances, double size, double memory) {
    double state_variance = size;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double total = state_variance + variances[t], share = state_variance / total;
        noise->weight[t] = variances[t] < unknown ? 1 / (noise->white * sqrt(total)) : 0;
        noise->keep[t] = memory * (1 - share);
        noise->gain[t] = memory * share * noise->inverse_scale[t];
        state_variance = memory * noise->keep[t] * state_variance + size * (1 - memory * memory);
    }
    noise->drift = noise->white * sqrt(size);
}

gs_noise gs_noise_create(gs_pool *pool, const gs_books *books) {
    const int64_t steps = books->steps;
    gs_noise noise = {steps, .outlier = GS_NEW(pool, float, steps), .white = 0.02};
    double **arrays[] = {&noise.inverse_scale, &noise.weight, &noise.keep, &noise.gain};
    for (int i = 0; i < 4; i++)
        *arrays[i] = GS_NEW(pool, double, steps);
    float *variances = GS_NEW(pool, float, steps);
    const double mean = books->mean_supply;
    for (int64_t t = 0; t < steps; t++) {
        const double supplied = books->supplied[t];
        noise.inverse_scale[t] = 1 / sqrt(0.9 * supplied * supplied + 0.1 * mean * mean);
        noise.outlier[t] = 1;
        variances[t] = step_variance(&noise, books, t);
    }
    set_filter(&noise, variances, 0, 0);
    return noise;
}

// Runs the filter for every size and memory at once.
GS_VECTORISED static void try_filters(const float *errors, const float *variances, int64_t steps,
                                      float *restrict squares, float *restrict logs) {
    float state[TRIALS], state_variance[TRIALS], memory[TRIALS], renewal[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        state[i] = squares[i] = logs[i] = 0;
        state_variance[i] = drift_sizes[i % SIZES];
        memory[i] = drift_memories[i / SIZES];
        renewal[i] = state_variance[i] * (1 - memory[i] * memory[i]);
    }
    for (int64_t t = 0; t < steps; t++) {
        const float variance = variances[t], inverse_variance = 1 / variance;
        for (int i = 0; i < TRIALS; i++) {
            const float total = state_variance[i] + variance, inverse = 1 / total;
            const float error = errors[t] - state[i], share = state_variance[i] * inverse;
            squares[i] += error * error * inverse;
            logs[i] += gs_log(total * inverse_variance);
            state[i] = memory[i] * (state[i] + share * error);
            state_variance[i] = memory[i] * memory[i] * share * variance + renewal[i];
        }
    }
}

static void fit_sizes(gs_noise *noise, const gs_books *books, const float *errors, double used_up,
                      float *variances) {
    for (int64_t t = 0; t < noise->steps; t++)
        variances[t] = step_variance(noise, books, t);
    float squares[TRIALS], logs[TRIALS];
    try_filters(errors, variances, noise->steps, squares, logs);
    const double free_steps = fmax(0, (double)books->counted_steps - used_up) + prior_steps;
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < TRIALS; i++) {
        const double prior = prior_steps * prior_variance / (1 + drift_sizes[i % SIZES]);
        const double variance = (squares[i] + prior) / free_steps;
        const double deviance = ((double)books->counted_steps + prior_steps) * log(variance) +
                                logs[i] + prior_steps * log1p(drift_sizes[i % SIZES]);
        if (deviance < least)
            least = deviance, best = i, noise->white = sqrt(variance);
    }
    for (int64_t t = 0; t < noise->steps; t++)
        variances[t] = step_variance(noise, books, t);
    set_filter(noise, variances, drift_sizes[best % SIZES], drift_memories[best / SIZES]);
}

// Gives each outlier the variance at which it would just be none.
static void weigh_outliers(gs_noise *noise, const float *residuals) {
    double state = 0;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double error = (residuals[t] * noise->inverse_scale[t] - state) * noise->weight[t];
        const double excess = error * error / (outlier_limit * outlier_limit);
        noise->outlier[t] = excess > 1 ? (float)fmin(excess * excess, 1e9) : 1;
        if (excess <= 4)
            state = noise->keep[t] * state + noise->gain[t] * residuals[t];
    }
}

void gs_noise_fit(gs_noise *noise, const gs_books *books, const float *residuals, double used_up) {
    GS_SCRATCH(scratch);
    float *errors = GS_NEW(scratch, float, noise->steps);
    float *variances = GS_NEW(scratch, float, noise->steps);
    for (int64_t t = 0; t < noise->steps; t++) {
        errors[t] = (float)fmax(-1e6, fmin(1e6, residuals[t] * noise->inverse_scale[t]));
        errors[t] *= books->counted[t];
        noise->outlier[t] = 1;
    }
    fit_sizes(noise, books, errors, used_up, variances);
    weigh_outliers(noise, residuals);
    fit_sizes(noise, books, errors, used_up, variances);
}

// Whitens forwards, and then applies the transpose of whitening backwards.
void gs_noise_divide(const gs_noise *noise, double *series) {
    double state = 0;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double value = series[t];
        series[t] =
            (value * noise->inverse_scale[t] - state) * (noise->weight[t] * noise->weight[t]);
        state = noise->keep[t] * state + noise->gain[t] * value;
    }
    state = 0;
    for (int64_t t = noise->steps - 1; t >= 0; t--) {
        const double value = series[t];
        series[t] = value * noise->inverse_scale[t] + noise->gain[t] * state;
        state = noise->keep[t] * state - value;
    }
}
