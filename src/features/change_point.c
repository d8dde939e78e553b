// The model is log(use + offset) = level + sensitivity * log(season) + a step at the onset. A ridge
// penalty pulls the sensitivity towards 1.
//
// The model is first fitted without the step. Adding a step after the first k of n readings then
// lowers the sum of squares by R^2 / (k (n - k) / n - S^2 / Q). Here R and S are the sums of the
// first k residuals and of the first k centred log seasons, and Q is the sum of squares of the
// centred log seasons plus the penalty. This is exact: it allows for fitting the level and the
// sensitivity again. So one pass with two running sums tries every onset. A positive R means a
// fall.
//
// The levels before and after the best onset are then measured on the readings themselves, not on
// their logarithms.
#include "src/features/change_point.h"

#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"

struct gs_change_finder {
    int64_t steps, margin;
    float *log_season; // [steps], less its mean
    float prior;       // the ridge penalty, which keeps a short history near the shared curve
    // One entry for each reading of the current meter.
    int32_t *step;
    float *use, *season, *residual, *centred_season, *season_factor;
};

gs_change_finder *gs_change_finder_create(gs_pool *pool, int64_t steps, const float *season,
                                          int64_t margin) {
    gs_change_finder *finder = GS_NEW(pool, gs_change_finder, 1);
    *finder = (gs_change_finder){
        .steps = steps, .margin = gs_max(1, margin), .step = GS_NEW(pool, int32_t, steps)};
    float **arrays[] = {&finder->log_season,     &finder->use,
                        &finder->season,         &finder->residual,
                        &finder->centred_season, &finder->season_factor};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(pool, float, steps);
    double sum = 0, known = 0;
    for (int64_t t = 0; season && t < steps; t++)
        if (season[t] > 0)
            sum += logf(season[t]), known++;
    for (int64_t t = 0; season && t < steps; t++)
        finder->log_season[t] = season[t] > 0 ? logf(season[t]) - (float)(sum / known) : 0;
    finder->prior = 0.05f * gs_array_dot(finder->log_season, finder->log_season, steps) + 1e-12f;
    return finder;
}

static int64_t load_readings(const gs_change_finder *finder, const float *readings) {
    int64_t count = 0;
    for (int64_t t = 0; t < finder->steps; t++) {
        finder->step[count] = (int32_t)t;
        finder->use[count] = readings[t] > 0 ? gs_bounded(readings[t]) : 0;
        finder->season[count] = finder->log_season[t];
        count += !isnan(readings[t]);
    }
    return count;
}

// Tries every onset, with the formula at the top of this file.
static void try_onsets(const float *residual, const float *season, int64_t count, int64_t margin,
                       float season_squares, gs_steps_found *found) {
    const float share = 1 / (float)count, weight = 1 / season_squares;
    float residuals = 0, seasons = 0;
    found->fall = found->rise = (gs_step_fit){.gain = 1e-8f * (float)count};
    for (int64_t before = 1; before <= count - margin; before++) {
        residuals += residual[before - 1];
        seasons += season[before - 1];
        const float norm = (float)(before * (count - before)) * share - seasons * seasons * weight;
        gs_step_fit *best = residuals > 0 ? &found->fall : &found->rise;
        if (residuals * residuals > best->gain * norm && before >= margin && norm > 0)
            *best = (gs_step_fit){before, residuals * residuals / norm,
                                  found->sensitivity - residuals / norm * seasons * weight};
    }
}

GS_VECTORISED gs_steps_found gs_fit_steps(float *residual, const float *season, int64_t count,
                                          int64_t margin, float penalty) {
    const float mean = gs_array_sum(residual, count) / (float)count;
    for (int64_t i = 0; i < count; i++)
        residual[i] -= mean;
    const float squares = gs_array_dot(season, season, count) + penalty;
    const float excess = gs_array_dot(season, residual, count) / squares;
    for (int64_t i = 0; i < count; i++)
        residual[i] -= excess * season[i];
    gs_steps_found found = {.sensitivity = 1 + excess,
                            .residual_squares = gs_array_dot(residual, residual, count) +
                                                penalty * excess * excess};
    try_onsets(residual, season, count, margin, squares, &found);
    return found;
}

GS_VECTORISED static gs_steps_found fit_readings(const gs_change_finder *finder, int64_t count) {
    float *residual = finder->residual, *season = finder->centred_season;
    // The offset keeps a few days of zero from outweighing a lasting fall.
    const float offset = 0.1f * gs_array_sum(finder->use, count) / (float)count + 1e-9f;
    const float mean_season = gs_array_sum(finder->season, count) / (float)count;
    for (int64_t i = 0; i < count; i++) {
        residual[i] = gs_log(finder->use[i] + offset) - finder->season[i];
        season[i] = finder->season[i] - mean_season;
    }
    return gs_fit_steps(residual, season, count, finder->margin, finder->prior);
}

GS_VECTORISED static gs_change describe_change(const gs_change_finder *finder, int64_t count,
                                               float residual_squares, gs_step_fit at) {
    if (!at.before)
        return (gs_change){.onset = -1, .before = NAN, .after = NAN};
    for (int64_t i = 0; i < count; i++)
        finder->season_factor[i] = gs_exp(at.sensitivity * finder->season[i]);
    const int64_t later = count - at.before;
    const float before =
        gs_array_sum(finder->use, at.before) / gs_array_sum(finder->season_factor, at.before);
    const float later_use = gs_array_sum(finder->use + at.before, later);
    const float later_seasons = gs_array_sum(finder->season_factor + at.before, later);
    return (gs_change){.onset = finder->step[at.before],
                       .before = before,
                       .after = later_use / later_seasons,
                       .strength = at.gain < residual_squares ? at.gain / residual_squares : 1,
                       .shortfall = before * later_seasons - later_use};
}

gs_changes gs_find_changes(const gs_change_finder *finder, const float *readings) {
    const int64_t count = load_readings(finder, readings);
    const gs_steps_found found =
        count >= 2 * finder->margin ? fit_readings(finder, count) : (gs_steps_found){0};
    return (gs_changes){describe_change(finder, count, found.residual_squares, found.fall),
                        describe_change(finder, count, found.residual_squares, found.rise)};
}
