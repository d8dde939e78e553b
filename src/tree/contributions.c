// Let each feature be known with probability t. A leaf's weight is then a product with one factor
// for each feature on its path, t * followed + (1 - t) * share, and a Shapley value is the integral
// over t of the change that knowing the feature makes. The integrand is a polynomial, so
// Gauss-Legendre quadrature gives it exactly.
#include "tree/contributions.h"

#include "base/numeric.h"

#include <string.h>

// What the path so far says about one feature.
typedef struct {
    double followed; // 1 if the row took every turn on this feature, else 0
    double share;    // of the cover that took those turns
} turns;

typedef struct {
    const gs_node *nodes;
    const float *row;
    int64_t points;
    double *t;
    turns *turns; // [features]
    double *out, *expected;
} walk;

// Roots of the Legendre polynomial by Newton's method, and their weights, on [0, 1].
static void find_quadrature(int64_t points, double *t, double *weight) {
    const double n = (double)points;
    for (int64_t p = 0; p < points; p++) {
        double x = cos(M_PI * ((double)p + 0.75) / (n + 0.5)), slope = 1;
        for (int iteration = 0; iteration < 6; iteration++) {
            double value = 1, lower = 0;
            for (int k = 1; k <= points; k++) {
                const double higher = ((2 * k - 1) * x * value - (k - 1) * lower) / k;
                lower = value;
                value = higher;
            }
            slope = n * (x * value - lower) / (x * x - 1);
            x -= value / slope;
        }
        t[p] = (1 + x) / 2;
        weight[p] = 1 / ((1 - x * x) * slope * slope);
    }
}

static double factor(turns path, double t) {
    return t * path.followed + (1 - t) * path.share;
}

// `reach` holds the node's weight at each point, and is followed by room for its whole subtree.
// The points after it receive the subtree's weighted sum of leaves.
static void visit(const walk *w, const gs_node *node, double share, double *reach) {
    double *sum = reach + w->points, *child_reach = sum + w->points;
    const double *child_sum = child_reach + w->points;
    if (node->feature == GS_LEAF) {
        for (int64_t p = 0; p < w->points; p++)
            sum[p] = reach[p] * node->value;
        *w->expected += share * node->value;
        return;
    }
    memset(sum, 0, w->points * sizeof *sum);
    const turns before = w->turns[node->feature];
    const int taken = !gs_goes_left(node, w->row[node->feature]);
    for (int side = 0; side < 2; side++) {
        const gs_node *child = &w->nodes[node->left + side];
        const double part = (double)child->cover / node->cover;
        const turns after = {side == taken ? before.followed : 0, before.share * part};
        for (int64_t p = 0; p < w->points; p++)
            child_reach[p] = reach[p] / factor(before, w->t[p]) * factor(after, w->t[p]);
        w->turns[node->feature] = after;
        visit(w, child, share * part, child_reach);
        // The second term takes back what an earlier split on this feature credits for these
        // leaves.
        for (int64_t p = 0; p < w->points; p++) {
            w->out[node->feature] +=
                child_sum[p] * ((after.followed - after.share) / factor(after, w->t[p]) -
                                (before.followed - before.share) / factor(before, w->t[p]));
            sum[p] += child_sum[p];
        }
    }
    w->turns[node->feature] = before;
}

void gs_trees_contributions(const gs_trees *trees, const float *row, double *out) {
    GS_SCRATCH(scratch);
    int64_t depth = 0;
    for (int64_t t = 0; t < trees->count; t++)
        depth = gs_max(depth, trees->tree[t].depth);
    const int64_t points = gs_min(depth, trees->features) / 2 + 1;
    walk w = {.row = row,
              .points = points,
              .t = GS_NEW(scratch, double, points),
              .turns = GS_NEW(scratch, turns, trees->features),
              .out = out,
              .expected = out + trees->features};
    double *reach = GS_NEW(scratch, double, 2 * (depth + 2) * points);
    find_quadrature(points, w.t, reach);
    for (int64_t f = 0; f < trees->features; f++) {
        w.turns[f] = (turns){1, 1};
        out[f] = 0;
    }
    *w.expected = trees->base;
    for (int64_t t = 0; t < trees->count; t++) {
        w.nodes = trees->tree[t].nodes;
        visit(&w, w.nodes, 1, reach);
    }
}
