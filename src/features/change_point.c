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
    float *log_season;    // [steps], less its mean
    float prior;          // the ridge penalty, which keeps a short history near the shared curve
    gs_packed_use packed; // the current meter
    float *residual, *centred_season, *scratch;
};

gs_packed_use gs_packed_use_create(gs_pool *pool, int64_t steps) {
    return (gs_packed_use){
        .places = {GS_NEW(pool, int32_t, steps), GS_NEW(pool, int32_t, steps + 1)},
        .use = GS_NEW(pool, float, steps),
        .season = GS_NEW(pool, float, steps)};
}

GS_VECTORISED int64_t gs_pack_use(const float *readings, const float *log_season, int64_t first,
                                  int64_t end, const gs_packed_use *packed) {
    float *use = packed->use, *season = packed->season;
    for (int64_t t = first; t < end; t++) {
        const float at_step = log_season[t];
        season[t] = isnan(readings[t]) ? NAN : at_step;
    }
    gs_pack_series(season, first, end, season, NULL);
    const int64_t count = gs_pack_series(readings, first, end, use, &packed->places);
    for (int64_t i = 0; i < count; i++)
        use[i] = use[i] > 0 ? gs_bounded(use[i]) : 0;
    return count;
}

gs_change_finder *gs_change_finder_create(gs_pool *pool, int64_t steps, const float *season,
                                          int64_t margin) {
    gs_change_finder *finder = GS_NEW(pool, gs_change_finder, 1);
    *finder = (gs_change_finder){.steps = steps,
                                 .margin = gs_max(1, margin),
                                 .log_season = GS_NEW(pool, float, steps),
                                 .packed = gs_packed_use_create(pool, steps),
                                 .residual = GS_NEW(pool, float, steps),
                                 .centred_season = GS_NEW(pool, float, steps),
                                 .scratch = GS_NEW(pool, float, 3 * steps)};
    double sum = 0, known = 0;
    for (int64_t t = 0; season && t < steps; t++)
        if (season[t] > 0)
            sum += logf(season[t]), known++;
    for (int64_t t = 0; season && t < steps; t++)
        finder->log_season[t] = season[t] > 0 ? logf(season[t]) - (float)(sum / known) : 0;
    finder->prior = 0.05f * gs_array_dot(finder->log_season, finder->log_season, steps) + 1e-12f;
    return finder;
}

// The divisor of the formula at the top of this file. `weight` is 1 / Q.
GS_INLINE float norm_at(int32_t before, int32_t count, float seasons, float weight) {
    return (float)before * (float)(count - before) * (1 / (float)count) -
           seasons * seasons * weight;
}

// All the gains are first computed as vectors, with the sign of R. Then only those near either
// extreme are compared in turn, which settles ties.
GS_INLINE void try_onsets(const float *residual, const float *season, int32_t count, int32_t margin,
                          float weight, float *scratch, gs_steps_found *found) {
    float *residuals = scratch, *seasons = scratch + count, *gains = seasons + count;
    const int32_t end = count - margin + 1;
    float residual_sum = 0, season_sum = 0, least, most;
    for (int32_t k = 1; k < end; k++) {
        residuals[k] = residual_sum += residual[k - 1];
        seasons[k] = season_sum += season[k - 1];
    }
    for (int32_t k = margin; k < end; k++) {
        const float norm = norm_at(k, count, seasons[k], weight);
        const float gain = residuals[k] * fabsf(residuals[k]) / norm;
        gains[k] = norm > 0 ? gain : 0;
    }
    const float floor = 1e-8f * (float)count, nearly = 0.9999f;
    found->fall = found->rise = (gs_step_fit){.gain = floor};
    if (end <= margin)
        return;
    gs_array_range(gains + margin, end - margin, &least, &most);
    least = nearly * fminf(least, -floor), most = nearly * fmaxf(most, floor);
    for (int32_t k = margin; k < end; k++) {
        if (gains[k] > least && gains[k] < most)
            continue;
        const float sum = residuals[k], norm = norm_at(k, count, seasons[k], weight);
        gs_step_fit *best = sum > 0 ? &found->fall : &found->rise;
        if (sum * sum > best->gain * norm)
            *best = (gs_step_fit){k, sum * sum / norm,
                                  found->sensitivity - sum / norm * seasons[k] * weight};
    }
}

GS_VECTORISED gs_steps_found gs_fit_steps(float *residual, const float *season, int64_t count,
                                          int64_t margin, float penalty, float *scratch) {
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
    try_onsets(residual, season, (int32_t)count, (int32_t)margin, 1 / squares, scratch, &found);
    return found;
}

GS_VECTORISED static gs_steps_found fit_readings(const gs_change_finder *finder, int64_t count) {
    float *residual = finder->residual, *season = finder->centred_season;
    // The offset keeps a few days of zero from outweighing a lasting fall.
    const float offset = 0.1f * gs_array_sum(finder->packed.use, count) / (float)count + 1e-9f;
    const float mean_season = gs_array_sum(finder->packed.season, count) / (float)count;
    for (int64_t i = 0; i < count; i++) {
        residual[i] = gs_log(finder->packed.use[i] + offset) - finder->packed.season[i];
        season[i] = finder->packed.season[i] - mean_season;
    }
    return gs_fit_steps(residual, season, count, finder->margin, finder->prior, finder->scratch);
}

GS_VECTORISED static gs_change describe_change(const gs_change_finder *finder, int64_t count,
                                               float residual_squares, gs_step_fit at) {
    if (!at.before)
        return (gs_change){.onset = -1, .before = NAN, .after = NAN};
    float *season_factor = finder->scratch;
    for (int64_t i = 0; i < count; i++)
        season_factor[i] = gs_exp(at.sensitivity * finder->packed.season[i]);
    const int64_t later = count - at.before;
    const float before =
        gs_array_sum(finder->packed.use, at.before) / gs_array_sum(season_factor, at.before);
    const float later_use = gs_array_sum(finder->packed.use + at.before, later);
    const float later_seasons = gs_array_sum(season_factor + at.before, later);
    return (gs_change){.onset = finder->packed.places.step[at.before],
                       .before = before,
                       .after = later_use / later_seasons,
                       .strength = at.gain < residual_squares ? at.gain / residual_squares : 1,
                       .shortfall = before * later_seasons - later_use};
}

gs_changes gs_find_changes(const gs_change_finder *finder, const float *readings) {
    const int64_t count =
        gs_pack_use(readings, finder->log_season, 0, finder->steps, &finder->packed);
    const gs_steps_found found =
        count >= 2 * finder->margin ? fit_readings(finder, count) : (gs_steps_found){0};
    return (gs_changes){describe_change(finder, count, found.residual_squares, found.fall),
                        describe_change(finder, count, found.residual_squares, found.rise)};
}
