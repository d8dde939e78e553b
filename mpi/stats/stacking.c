// A logistic regression on the parts' log-odds, with weights that are not negative and are drawn
// towards the usual ones. Every rank fits it to the same sample, in the same order.
#include "mpi/stats/stacking.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_OF_A_CLASS = 6000, NEWTON_STEPS = 6, SWEEPS = 200 };
enum { INTERCEPT = GS_STACKED_PARTS, TERMS };
// The deviation of a weight before any meter is seen, against the sum of all weights.
static const double WEIGHT_DEVIATION = 0.12;
// Beyond this, a part's certainty would let single meters decide.
static const double LARGEST_LOG_ODDS = 8;

typedef struct {
    double (*x)[TERMS];
    const gs_part_scores *meters;
    int64_t count;
} sample;

// Leaving out meters of one class moves only the intercept.
static sample gather_sample(gs_pool *pool, gs_comm *comm, const gs_part_scores *meters,
                            int64_t count) {
    int64_t classes[2] = {0}, taken = 0;
    for (int64_t i = 0; i < count; i++)
        classes[meters[i].thief]++;
    gs_sum_i64(comm, classes, 2);
    gs_part_scores *own = GS_NEW(pool, gs_part_scores, count);
    for (int64_t i = 0; i < count; i++)
        if (gs_below(gs_draw(0, meters[i].key), classes[meters[i].thief]) < MOST_OF_A_CLASS)
            own[taken++] = meters[i];
    gs_part_scores *all = gs_gather_all(pool, comm, own, taken, sizeof *own, &taken);
    qsort(all, (size_t)taken, sizeof *all, gs_rising_u64);
    return (sample){gs_alloc(pool, taken, sizeof(double[TERMS])), all,
                    classes[0] && classes[1] ? taken : 0};
}

// One step of Newton's method. Coordinate descent solves it, since that keeps to the bounds.
static void improve(const sample *data, const double *prior, double precision, double *weights) {
    double gradient[TERMS] = {0}, hessian[TERMS][TERMS] = {{0}}, step[TERMS] = {0};
    for (int64_t i = 0; i < data->count; i++) {
        const double *x = data->x[i];
        double score = 0;
        for (int t = 0; t < TERMS; t++)
            score += weights[t] * x[t];
        // The floor on the curvature keeps a step from overshooting.
        const double chance = 1 / (1 + exp(-score)), curvature = fmax(chance * (1 - chance), 0.02);
        for (int t = 0; t < TERMS; t++) {
            gradient[t] += (chance - data->meters[i].thief) * x[t];
            for (int u = 0; u < TERMS; u++)
                hessian[t][u] += curvature * x[t] * x[u];
        }
    }
    for (int t = 0; t < INTERCEPT; t++) {
        gradient[t] += precision * (weights[t] - prior[t]);
        hessian[t][t] += precision;
    }
    for (int turn = 0; turn < SWEEPS * TERMS; turn++) {
        const int t = turn % TERMS;
        double slope = gradient[t];
        for (int u = 0; u < TERMS; u++)
            slope += hessian[t][u] * step[u];
        step[t] = fmax(step[t] - slope / hessian[t][t], t == INTERCEPT ? -INFINITY : -weights[t]);
    }
    for (int t = 0; t < TERMS; t++)
        weights[t] += step[t];
}

static double input_of(const sample *data, int64_t i, int part) {
    return fmax(-LARGEST_LOG_ODDS, fmin(data->meters[i].log_odds[part], LARGEST_LOG_ODDS));
}

void gs_stack(gs_comm *comm, const gs_part_scores *meters, int64_t count,
              double weights[GS_STACKED_PARTS]) {
    GS_SCRATCH(scratch);
    const sample data = gather_sample(scratch, comm, meters, count);
    if (!data.count)
        return;
    // First the usual mix alone, which says how large the weights are in all.
    double prior[TERMS] = {1}, fitted[TERMS] = {0}, sum = 0;
    for (int64_t i = 0; i < data.count; i++) {
        data.x[i][INTERCEPT] = 1;
        for (int p = 0; p < GS_STACKED_PARTS; p++)
            data.x[i][0] += weights[p] * input_of(&data, i, p);
    }
    for (int step = 0; step < NEWTON_STEPS; step++)
        improve(&data, prior, 1, fitted);
    const double size = fitted[0];
    for (int p = 0; p < GS_STACKED_PARTS; p++) {
        prior[p] = fitted[p] = size * weights[p];
        for (int64_t i = 0; i < data.count; i++)
            data.x[i][p] = weights[p] > 0 ? input_of(&data, i, p) : 0;
    }
    for (int step = 0; step < NEWTON_STEPS; step++)
        improve(&data, prior, pow(WEIGHT_DEVIATION * fmax(size, 1), -2), fitted);
    for (int p = 0; p < GS_STACKED_PARTS; p++)
        sum += fitted[p];
    for (int p = 0; p < GS_STACKED_PARTS && sum > 0; p++)
        weights[p] = fitted[p] / sum;
}
