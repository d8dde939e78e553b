#include "src/balance/noise.h"

#include "src/balance/whitening.h"
#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"

#include <string.h>

enum { SIZES = 8, MEMORIES = 4, TRIALS = SIZES * MEMORIES };

// The drift's variance over the white noise's, and how much of it is left after a step.
static const float drift_sizes[SIZES] = {0.002f, 0.02f, 0.06f, 0.2f, 0.6f, 2, 6, 30};
static const float drift_memories[MEMORIES] = {0.5f, 0.8f, 0.94f, 0.99f};

// As if two more steps had errors of 1%. That keeps a short or an exact series from proving much.
static const double prior_steps = 2, prior_variance = 1e-4;

// An error beyond so many standard deviations is given less weight.
static const float outlier_limit = 3.2f;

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
        noise->gain[t] = memory * share;
        state_variance = memory * noise->keep[t] * state_variance + size * (1 - memory * memory);
    }
    noise->drift = noise->white * sqrt(size);
}

GS_VECTORISED static void scale_by_supply(const gs_noise *noise, const gs_books *books) {
    const double mean = books->mean_supply;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double supplied = books->supplied[t];
        noise->inverse_scale[t] = 1 / sqrt(0.95 * supplied * supplied + 0.05 * mean * mean);
        noise->outlier[t] = 1;
    }
}

gs_noise gs_noise_create(gs_pool *pool, const gs_books *books) {
    const int64_t steps = books->steps;
    gs_noise noise = {steps, books->cycle, .outlier = GS_NEW(pool, float, steps), .white = 0.02};
    double **arrays[] = {&noise.inverse_scale, &noise.weight, &noise.keep, &noise.gain,
                         &noise.phase_share};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(pool, double, steps);
    float *variances = GS_NEW(pool, float, steps);
    scale_by_supply(&noise, books);
    for (int64_t t = 0; t < steps; t++)
        variances[t] = step_variance(&noise, books, t);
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

static double *level_out(gs_pool *pool, const gs_noise *noise, const float *residuals) {
    double *series = gs_alloc_unset(pool, noise->steps, sizeof *series);
    for (int64_t t = 0; t < noise->steps; t++)
        series[t] = residuals[t];
    gs_noise_level_out(noise, series);
    return series;
}

// An analysis of variance. The means at the phases are shrunk until they vary as chance would.
static void fit_rhythm(gs_noise *noise, const gs_books *books, const float *residuals) {
    GS_SCRATCH(scratch);
    noise->rhythm = 0;
    const double *series = level_out(scratch, noise, residuals), cycle = (double)noise->cycle;
    double sum = 0, squares = 0, chance = 0;
    for (int64_t phase = 0; phase < noise->cycle; phase++) {
        double weights = 0, mean = 0;
        for (int64_t t = phase; t < noise->steps; t += noise->cycle)
            weights += noise->phase_share[t] = books->counted[t] / noise->outlier[t];
        if (weights < 2)
            return;
        for (int64_t t = phase; t < noise->steps; t += noise->cycle)
            mean += (noise->phase_share[t] /= weights) * series[t];
        for (int64_t t = phase; t < noise->steps; t += noise->cycle)
            chance +=
                noise->phase_share[t] * (series[t] - mean) * (series[t] - mean) / (weights - 1);
        sum += mean, squares += mean * mean;
    }
    const double ratio = (squares - sum * sum / cycle) / (chance * (cycle - 1) / cycle + 1e-8);
    if (cycle > 1 && ratio > 1 + 2 * sqrt(2 / (cycle - 1)))
        noise->rhythm = 1 - 1 / sqrt(ratio);
}

static void fit_sizes(gs_noise *noise, const gs_books *books, const float *residuals,
                      double used_up) {
    GS_SCRATCH(scratch);
    float *errors = GS_NEW(scratch, float, noise->steps);
    float *variances = GS_NEW(scratch, float, noise->steps);
    fit_rhythm(noise, books, residuals);
    const double *series = level_out(scratch, noise, residuals);
    for (int64_t t = 0; t < noise->steps; t++) {
        const float error = (float)series[t] * books->counted[t];
        errors[t] = error > 1e6f ? 1e6f : error < -1e6f ? -1e6f : error;
    }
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
                                logs[i] + prior_steps * log1p((double)drift_sizes[i % SIZES]);
        if (deviance < least)
            least = deviance, best = i, noise->white = sqrt(variance);
    }
    for (int64_t t = 0; t < noise->steps; t++)
        variances[t] = step_variance(noise, books, t);
    set_filter(noise, variances, drift_sizes[best % SIZES], drift_memories[best / SIZES]);
}

// The squares of the whitened residuals. A wild one is kept from leading the filter astray.
static void find_squares(const gs_noise *noise, const float *residuals, float *squares) {
    GS_SCRATCH(scratch);
    const double *series = level_out(scratch, noise, residuals);
    double state = 0;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double error = (series[t] - state) * noise->weight[t];
        squares[t] = error * error < 1e6 ? (float)(error * error) : 1e6f;
        if (squares[t] < 4 * outlier_limit * outlier_limit)
            state = noise->keep[t] * state + noise->gain[t] * series[t];
    }
}

// Widens the scale where `sign` is high and narrows it elsewhere, as far as the squares clearly
// follow it. They are rescaled to match.
GS_VECTORISED static bool follow(const gs_noise *noise, const gs_books *books, float *sign,
                                 float *squares) {
    const int64_t steps = noise->steps;
    const float count = (float)books->counted_steps;
    const float mean = gs_array_dot(sign, books->counted, steps) / count;
    if (!(mean > 1e-20f))
        return false;
    for (int64_t t = 0; t < steps; t++) {
        const float relative = sign[t] / mean;
        sign[t] = ((relative < 30 ? relative : 30) - 1) * books->counted[t];
    }
    const float spread = gs_array_dot(sign, sign, steps) + 1e-6f;
    const float level = gs_array_sum(squares, steps) / count + 1e-6f;
    const float slope =
        (gs_array_dot(sign, squares, steps) / level - gs_array_sum(sign, steps)) / spread;
    // The variance of a squared normal error is 2.
    if (!(slope > 0 && slope * slope * spread > 2 * 9))
        return false;
    const float share = slope < 0.9f ? slope : 0.9f;
    for (int64_t t = 0; t < steps; t++) {
        const float variance = 1 + share * sign[t];
        squares[t] /= variance;
        noise->inverse_scale[t] /= sqrtf(variance);
    }
    return true;
}

// The mean of the other squares at the same hour of the day, or day of the week.
static void mean_at_phase(const gs_books *books, const float *squares, float *means) {
    for (int64_t phase = 0; phase < books->cycle; phase++) {
        float sum = 0, count = 0;
        for (int64_t t = phase; t < books->steps; t += books->cycle)
            sum += squares[t], count += books->counted[t];
        for (int64_t t = phase; t < books->steps; t += books->cycle)
            means[t] = (sum - squares[t] + 1) / (count + 1 - books->counted[t]);
    }
}

// A mean of the other squares in which each step further away keeps so much of the weight.
static void mean_nearby(const gs_books *books, const float *squares, float keep, float *means) {
    float before = 1, after = 1;
    memset(means, 0, books->steps * sizeof *means);
    for (int64_t t = 0, back = books->steps - 1; back >= 0; t++, back--) {
        means[t] += before;
        means[back] += after;
        before += (1 - keep) * books->counted[t] * (squares[t] - before);
        after += (1 - keep) * books->counted[back] * (squares[back] - after);
    }
}

// What a thief hides is never predicted exactly, so the noise is larger while it steals, and at its
// busy hours. Returns whether the scale has changed.
static bool fit_scale(const gs_noise *noise, const gs_books *books, const float *unsure,
                      float *squares) {
    GS_SCRATCH(scratch);
    float *sign = GS_NEW(scratch, float, noise->steps);
    for (int64_t t = 0; t < noise->steps; t++) {
        squares[t] = squares[t] < 25 ? squares[t] : 25;
        const float relative = unsure[t] * (float)noise->inverse_scale[t];
        sign[t] = relative * relative;
    }
    bool changed = follow(noise, books, sign, squares);
    mean_at_phase(books, squares, sign);
    changed |= books->cycle > 1 && follow(noise, books, sign, squares);
    mean_nearby(books, squares, 0.95f, sign);
    changed |= follow(noise, books, sign, squares);
    mean_nearby(books, squares, 0.5f, sign);
    return follow(noise, books, sign, squares) || changed;
}

// Gives each outlier a variance at which it is none. Returns whether there was one.
static bool weigh_outliers(const gs_noise *noise, const float *squares) {
    bool found = false;
    for (int64_t t = 0; t < noise->steps; t++) {
        const float excess = squares[t] / (outlier_limit * outlier_limit);
        noise->outlier[t] = excess > 1 ? excess * excess : 1;
        found |= excess > 1;
    }
    return found;
}

void gs_noise_fit(gs_noise *noise, const gs_books *books, const float *residuals,
                  const float *unsure, double used_up) {
    GS_SCRATCH(scratch);
    float *squares = GS_NEW(scratch, float, noise->steps);
    scale_by_supply(noise, books);
    fit_sizes(noise, books, residuals, used_up);
    find_squares(noise, residuals, squares);
    if (fit_scale(noise, books, unsure, squares))
        fit_sizes(noise, books, residuals, used_up);
    find_squares(noise, residuals, squares);
    if (weigh_outliers(noise, squares))
        fit_sizes(noise, books, residuals, used_up);
}
