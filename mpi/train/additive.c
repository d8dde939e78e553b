#include "mpi/train/additive.h"

#include "mpi/stats/strata.h"
#include "mpi/train/binning.h"
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/records.h"
#include "src/tree/binned_columns.h"
#include "src/tree/trees.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Ranks, weights and residuals are whole numbers, so no sum depends on how the rows are spread.
enum {
    BINS = 12,
    RANK_UNIT = 32,
    RESIDUAL_UNIT = 1 << 14,
    WEIGHT_UNIT = 1 << 12,
    SUMMED_AT_ONCE = 1024
};
enum { MOST_ITERATIONS = 150 };
// The prior deviations of the weights, in log-odds for one deviation of the rank. A category's
// rate already sums up its labels, so it may count for more.
static const double FEATURE_PRIOR = 0.025, CATEGORY_PRIOR = 0.4;

typedef struct {
    int64_t rows, features;
    int8_t *ranks; // [features][rows]; 0 in the middle, and for a missing value
    int8_t (*rank_of_bin)[BINS + 2];
    int64_t (*counts)[BINS + 2];
    double *priors;
} design;

static design rank_features(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                            const gs_rows *rows) {
    GS_SCRATCH(scratch);
    const gs_binned_columns binned = gs_bin_columns(scratch, bins, rows);
    const gs_columns *columns = rows->table->columns;
    design x = {rows->count,
                bins->features,
                GS_NEW(pool, int8_t, rows->count * bins->features),
                gs_alloc(pool, bins->features, sizeof *x.rank_of_bin),
                gs_alloc(pool, bins->features, sizeof *x.counts),
                GS_NEW(pool, double, bins->features)};
    for (int64_t f = 0; f < x.features; f++)
        for (int64_t i = 0; i < x.rows; i++)
            x.counts[f][gs_column(&binned, f)[i]]++;
    gs_sum_i64(comm, x.counts[0], x.features * (BINS + 2));
    const int64_t total = gs_total(comm, x.rows);
    for (int64_t f = 0; f < x.features; f++) {
        const double present = (double)gs_max(1, total - x.counts[f][GS_MISSING_BIN]);
        for (int64_t bin = 1, below = 0; bin <= bins->of[f].last_bin; below += x.counts[f][bin++])
            x.rank_of_bin[f][bin] =
                (int8_t)lround(sqrt(12) * RANK_UNIT *
                               (((double)below + (double)x.counts[f][bin] / 2) / present - 0.5));
        for (int64_t i = 0; i < x.rows; i++)
            x.ranks[f * x.rows + i] = x.rank_of_bin[f][gs_column(&binned, f)[i]];
        x.priors[f] = bins->of[f].last_bin == 1    ? 0
                      : gs_is_category(columns, f) ? CATEGORY_PRIOR
                                                   : FEATURE_PRIOR;
    }
    return x;
}

static int16_t whole_weight(double weight) {
    return (int16_t)lround(fmax(-4, fmin(weight, 4)) * WEIGHT_UNIT);
}

// `weights` and `sums` have the intercept last.
GS_VECTORISED static void sum_gradients(const design *x, const gs_rows *rows, const double *weights,
                                        int64_t *sums) {
    for (int64_t first = 0; first < x->rows; first += SUMMED_AT_ONCE) {
        const int64_t count = gs_min(SUMMED_AT_ONCE, x->rows - first);
        float scores[SUMMED_AT_ONCE] = {0};
        int16_t residuals[SUMMED_AT_ONCE];
        for (int64_t f = 0; f < x->features; f++) {
            const int16_t weight = whole_weight(weights[f]);
            for (int64_t i = 0; weight && i < count; i++)
                scores[i] += (float)(weight * x->ranks[f * x->rows + first + i]);
        }
        for (int64_t i = 0; i < count; i++) {
            const double chance =
                1 / (1 + exp(-weights[x->features] - scores[i] / (WEIGHT_UNIT * RANK_UNIT)));
            residuals[i] = (int16_t)lrint(RESIDUAL_UNIT * (chance - gs_is_thief(rows, first + i)));
            sums[x->features] += (int64_t)RANK_UNIT * residuals[i];
        }
        for (int64_t f = 0; f < x->features; f++) {
            int32_t sum = 0;
            for (int64_t i = 0; x->priors[f] > 0 && i < count; i++)
                sum += residuals[i] * (int16_t)x->ranks[f * x->rows + first + i];
            sums[f] += sum;
        }
    }
}

// Nesterov's method. The trace of the Hessian bounds the step.
static double *fit_weights(gs_pool *pool, gs_comm *comm, const design *x, const gs_rows *rows) {
    int64_t classes[2];
    gs_count_classes(comm, rows, classes);
    const int64_t last = x->features;
    double *weights = GS_NEW(pool, double, last + 1), *ahead = GS_NEW(pool, double, last + 1),
           trace = CATEGORY_PRIOR * CATEGORY_PRIOR;
    int64_t *sums = GS_NEW(pool, int64_t, last + 1);
    for (int64_t f = 0; f < last; f++)
        trace += x->priors[f] * x->priors[f];
    weights[last] = ahead[last] = log(((double)classes[1] + 1) / ((double)classes[0] + 1));
    const double curvature = 1 + trace * (double)classes[0] * (double)classes[1] /
                                     (double)gs_max(1, classes[0] + classes[1]);
    const double momentum = (sqrt(curvature) - 1) / (sqrt(curvature) + 1);
    for (int round = 0; round < fmin(MOST_ITERATIONS, 5 + 2 * sqrt(curvature)); round++) {
        memset(sums, 0, (size_t)(last + 1) * sizeof *sums);
        sum_gradients(x, rows, ahead, sums);
        gs_sum_i64(comm, sums, last + 1);
        for (int64_t f = 0; f <= last; f++) {
            const double prior = f < last ? x->priors[f] : CATEGORY_PRIOR;
            const double slope = prior * prior * (double)sums[f] / (RESIDUAL_UNIT * RANK_UNIT) +
                                 (f < last ? ahead[f] : 0);
            const double next = ahead[f] - slope / curvature;
            ahead[f] = next + momentum * (next - weights[f]);
            weights[f] = next;
        }
    }
    return weights;
}

void gs_add_step_tree(gs_state *model, const gs_columns *columns, int64_t column,
                      const float *upper, const float *values, const float *covers, int ranges,
                      int missing) {
    GS_SCRATCH(scratch);
    gs_node *nodes = GS_NEW(scratch, gs_node, 2 * ranges - 1);
    int(*spans)[2] = gs_alloc(scratch, 2 * ranges - 1, sizeof *spans);
    spans[0][1] = ranges;
    for (int n = 0, count = 1; n < count; n++) {
        const int first = spans[n][0], end = spans[n][1], middle = (first + end) / 2;
        gs_node *node = &nodes[n];
        *node = (gs_node){.feature = GS_LEAF};
        for (int r = first; r < end; r++)
            node->cover += covers[r], node->value += covers[r] * values[r];
        node->value /= node->cover;
        if (end - first == 1)
            continue;
        node->feature = (int32_t)column;
        node->threshold = upper[middle - 1];
        node->missing_left = missing < middle;
        node->left = count;
        spans[count][0] = first, spans[count++][1] = middle;
        spans[count][0] = middle, spans[count++][1] = end;
    }
    if (!gs_state_find(model, "importance"))
        gs_state_put(model, "importance", GS_F64, columns->steps, 2, NULL);
    double(*importance)[2] = gs_state_find(model, "importance")->data;
    importance[column][0] += ranges - 1;
    importance[column][1] += pow(values[ranges - 1] - values[0], 2);
    gs_trees_append(gs_state_group(model, "trees"), &(gs_tree){nodes, 2 * ranges - 1}, 1);
}

void gs_fit_additive(gs_comm *comm, const gs_rows *rows, uint64_t seed, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_bins bins = gs_agree_bins(scratch, comm, rows, BINS, seed);
    const design x = rank_features(scratch, comm, &bins, rows);
    const double *weights = fit_weights(scratch, comm, &x, rows);
    gs_state_remove(model, "trees");
    gs_state_remove(model, "importance");
    gs_trees_set_base(gs_state_group(model, "trees"), (float)weights[x.features]);
    for (int64_t f = 0; f < x.features; f++) {
        float values[BINS + 1] = {0}, covers[BINS + 1] = {0};
        int middle = 0;
        for (int r = 0; r < bins.of[f].last_bin; r++) {
            values[r] = (float)(weights[f] * x.rank_of_bin[f][r + 1] / RANK_UNIT);
            covers[r] = (float)x.counts[f][r + 1] + 1;
            middle = abs(x.rank_of_bin[f][r + 1]) < abs(x.rank_of_bin[f][middle + 1]) ? r : middle;
        }
        // The first is kept in any case, since a model has at least one tree.
        if (!f || bins.of[f].last_bin > 1)
            gs_add_step_tree(model, rows->table->columns, f, bins.of[f].upper + 1, values, covers,
                             bins.of[f].last_bin, middle);
    }
}
