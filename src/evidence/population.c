#include "src/evidence/population.h"

#include "src/features/arrays.h"
#include "src/features/selection.h"

#include <math.h>

enum { FEWEST_FOR_A_SEASON = 10, POLISHING_ROUNDS = 2 };
static const double UNUSUAL = 0.1;

double gs_level_against(const float *season, const float *use, int64_t end) {
    double used = 0, usual = 0;
    for (int64_t t = 0; t < end; t++)
        if (!isnan(use[t] + season[t])) {
            used += use[t];
            usual += season[t];
        }
    return usual > 0 ? used / usual : NAN;
}

// Medians keep large customers, and the few who steal, from bending the curve.
static void refit_season(const gs_sampled_rows *histories, float *season) {
    GS_SCRATCH(scratch);
    const int64_t steps = histories->columns.steps, count = histories->count;
    float *level = GS_NEW(scratch, float, count), *relative = GS_NEW(scratch, float, count);
    for (int64_t i = 0; i < count; i++)
        level[i] = (float)gs_level_against(season, histories->values + i * steps, steps);
    for (int64_t t = 0; t < steps; t++) {
        int64_t read = 0;
        for (int64_t i = 0; i < count; i++)
            if (level[i] > 0 && !isnan(histories->values[i * steps + t]))
                relative[read++] = histories->values[i * steps + t] / level[i];
        season[t] = read < FEWEST_FOR_A_SEASON ? NAN : gs_exact_quantile(relative, read, 0.5);
    }
}

// Meters cover different seasons, so their levels and the curve are fitted in turn.
static void describe_use(const gs_sampled_rows *histories, gs_population *population) {
    GS_SCRATCH(scratch);
    const int64_t steps = histories->columns.steps, count = histories->count;
    float *means = GS_NEW(scratch, float, count);
    for (int64_t i = 0; i < count; i++) {
        const float *use = histories->values + i * steps;
        means[i] = (float)gs_mean_of_observed(use, steps);
        for (int64_t t = 0; t < steps; t++)
            population->missing[t] += isnan(use[t]) != 0;
    }
    for (int64_t t = 0; t < steps; t++) {
        population->missing[t] /= (float)count;
        population->season[t] = 1;
    }
    for (int round = 0; round < POLISHING_ROUNDS; round++)
        refit_season(histories, population->season);
    population->low_level =
        gs_exact_quantile(gs_copy(scratch, means, count, sizeof *means), count, UNUSUAL);
    population->level = gs_exact_quantile(means, count, 0.5);
    population->has_season = gs_mean_of_observed(population->season, steps) > 0;
}

gs_population gs_population_describe(gs_pool *pool, const gs_sampled_rows *histories,
                                     const gs_sampled_rows *features) {
    GS_SCRATCH(scratch);
    const int64_t steps = histories->columns.steps, width = features->columns.steps;
    gs_population population = {histories->columns,
                                histories->count,
                                GS_NEW(pool, float, steps),
                                GS_NEW(pool, float, steps),
                                .typical = GS_NEW(pool, float, width),
                                .low = GS_NEW(pool, float, width),
                                .high = GS_NEW(pool, float, width)};
    if (histories->columns.kind != GS_NAMED_COLUMNS)
        describe_use(histories, &population);
    float *column = GS_NEW(scratch, float, features->count);
    float *const quantiles[] = {population.low, population.typical, population.high};
    const double shares[] = {UNUSUAL, 0.5, 1 - UNUSUAL};
    for (int64_t f = 0; f < width; f++)
        for (int q = 0; q < 3; q++) {
            for (int64_t i = 0; i < features->count; i++)
                column[i] = features->values[i * width + f];
            quantiles[q][f] = gs_exact_quantile(column, features->count, shares[q]);
        }
    return population;
}
