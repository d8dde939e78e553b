// Let each feature be known with probability t. A leaf's weight is then a product with one factor
// for each feature on its path: t * followed + (1 - t) * share. Here `followed` is 1 if the row
// takes all the path's branches on that feature, and `share` is the fraction of the cover that
// takes them.
//
// A feature's Shapley value is the integral over t, from 0 to 1, of the change that knowing it
// makes to the tree's expected value. The integrand is a polynomial, so Gauss-Legendre quadrature
// at a few points gives it exactly.
//
// One depth-first walk does this for all features. On the way down it multiplies up each node's
// weight at every point. On the way back it sums the weighted leaves, and credits each split's
// feature with its part of that sum.
#include "src/tree/contributions.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <string.h>

// Each SIMD lane takes one row. The rows can share a walk, since it visits every node and its
// divisions do not depend on the row.
enum { LANES = 32 };
typedef double lanes[LANES];

// Unrolled, the loop would be vectorised across the points instead, which is slower.
#define EACH_LANE(statements)                                                                      \
    _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++) {                                      \
        statements;                                                                                \
    }

// What the path so far says about one feature.
typedef struct {
    lanes followed; // 1 if the row took every branch on this feature, else 0
    double share;   // of the cover that took those branches
} path_feature;

typedef struct {
    int64_t points;
    double *t, *weight;
} quadrature;

// What a branch does, at each point, to a row that has so far followed the path on its feature:
// `factor` scales the weight, and `credit` is the feature's part of the leaves below.
typedef struct {
    double *factor, *credit;
} effect;

typedef struct {
    const gs_node *nodes;
    quadrature rule;
    float (*values)[LANES]; // [features]
    path_feature *path;     // [features]
    lanes *out;             // [features]
    double expected;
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

// The second term of a credit takes back what an earlier split on this feature gives these leaves.
GS_INLINE void find_effects(const quadrature *rule, double before, double after, effect kept,
                            effect lost) {
    for (int64_t p = 0; p < rule->points; p++) {
        const double t = rule->t[p], over_before = 1 / (t + (1 - t) * before);
        const double factor = t + (1 - t) * after, earlier = (1 - before) * over_before;
        const double over_both = 1 / (factor * (1 - t));
        kept.factor[p] = factor * over_before;
        lost.factor[p] = (1 - t) * after * over_before;
        kept.credit[p] = (1 - after) * (1 - t) * over_both - earlier;
        lost.credit[p] = -factor * over_both - earlier;
    }
}

// One branch, for all rows. A row either keeps to the path on this feature, leaves it here, or had
// left it before.
typedef struct {
    lanes keeps, loses, rest; // 1 or 0, except `rest`: the branch's share of the cover, or 0
    effect kept, lost;
} branch_step;

GS_INLINE void pass_down(const branch_step *at, int64_t points, lanes *restrict path_weight,
                         lanes *restrict child) {
    for (int64_t p = 0; p < points; p++) {
        const double kept = at->kept.factor[p], lost = at->lost.factor[p];
        EACH_LANE(child[p][i] = path_weight[p][i] *
                                fma(at->keeps[i], kept, fma(at->loses[i], lost, at->rest[i])));
    }
}

GS_INLINE void pass_up(const branch_step *at, int64_t points, lanes *restrict child, double scale,
                       lanes *restrict sum, double *restrict out) {
    lanes if_kept = {0}, if_lost = {0};
    for (int64_t p = 0; p < points; p++) {
        const double kept = at->kept.credit[p], lost = at->lost.credit[p];
        EACH_LANE(const double below = child[p][i] * scale; sum[p][i] += below;
                  if_kept[i] = fma(below, kept, if_kept[i]);
                  if_lost[i] = fma(below, lost, if_lost[i]));
    }
    EACH_LANE(out[i] += at->keeps[i] * if_kept[i] + at->loses[i] * if_lost[i]);
}

// `path_weight` is a stack with two arrays of `points` for each level: the node's weight, and then
// the weighted sum of its subtree's leaves, which this fills in. `effects` is a stack with four
// arrays for each level.
GS_VECTORISED static void visit(walk *w, const gs_node *node, double share, lanes *path_weight,
                                double *effects) {
    const int64_t points = w->rule.points;
    lanes *sum = path_weight + points, *child_weight = sum + points;
    memset(sum, 0, points * sizeof *sum);
    path_feature *path = &w->path[node->feature];
    const path_feature before = *path;
    const float *values = w->values[node->feature];
    for (int side = 0; side < 2; side++) {
        const gs_node *child = &w->nodes[node->left + side];
        const double part = (double)child->cover / node->cover;
        branch_step at;
        at.kept = (effect){effects, effects + points};
        at.lost = (effect){effects + 2 * points, effects + 3 * points};
        EACH_LANE(at.keeps[i] = before.followed[i] * (gs_goes_left(node, values[i]) != side);
                  at.loses[i] = before.followed[i] - at.keeps[i];
                  at.rest[i] = (1 - before.followed[i]) * part; path->followed[i] = at.keeps[i]);
        path->share = before.share * part;
        find_effects(&w->rule, before.share, path->share, at.kept, at.lost);
        pass_down(&at, points, path_weight, child_weight);
        const bool leaf = child->feature == GS_LEAF;
        if (leaf)
            w->expected += share * part * child->value;
        else
            visit(w, child, share * part, child_weight, effects + 4 * points);
        pass_up(&at, points, leaf ? child_weight : child_weight + points, leaf ? child->value : 1,
                sum, w->out[node->feature]);
    }
    *path = before;
}

// A path has at most as many factors as the tree has levels, or as there are features.
static int64_t points_for(const gs_trees *trees, int64_t depth) {
    return gs_min(depth, trees->features) / 2 + 1;
}

static void walk_trees(walk *w, const gs_trees *trees, const quadrature *rules, lanes *path_weight,
                       double *effects) {
    w->expected = trees->base;
    memset(w->out, 0, trees->features * sizeof *w->out);
    for (const gs_tree *tree = trees->tree; tree < trees->tree + trees->count; tree++) {
        w->nodes = tree->nodes;
        w->rule = rules[points_for(trees, tree->depth)];
        for (int64_t p = 0; p < w->rule.points; p++)
            EACH_LANE(path_weight[p][i] = w->rule.weight[p]);
        if (tree->depth == 0)
            w->expected += tree->nodes->value;
        else
            visit(w, tree->nodes, 1, path_weight, effects);
    }
}

// Rule n has n points, and is made only if a tree needs it.
static const quadrature *make_rules(gs_pool *pool, const gs_trees *trees, int64_t most_points) {
    quadrature *rules = GS_NEW(pool, quadrature, most_points + 1);
    for (int64_t t = 0; t < trees->count; t++) {
        const int64_t points = points_for(trees, trees->tree[t].depth);
        if (rules[points].points)
            continue;
        rules[points] =
            (quadrature){points, GS_NEW(pool, double, points), GS_NEW(pool, double, points)};
        find_quadrature(points, rules[points].t, rules[points].weight);
    }
    return rules;
}

void gs_trees_contributions(const gs_trees *trees, const gs_rows *rows, double *out) {
    GS_SCRATCH(scratch);
    const int64_t features = trees->features;
    int64_t depth = 0;
    for (int64_t t = 0; t < trees->count; t++)
        depth = gs_max(depth, trees->tree[t].depth);
    const int64_t points = points_for(trees, depth);
    const quadrature *rules = make_rules(scratch, trees, points);
    lanes *path_weight = GS_NEW(scratch, lanes, 2 * (depth + 1) * points);
    double *effects = GS_NEW(scratch, double, 4 * (depth + 1) * points);
    walk w = {.values = gs_alloc(scratch, features, sizeof *w.values),
              .path = GS_NEW(scratch, path_feature, features),
              .out = GS_NEW(scratch, lanes, features)};
    for (int64_t f = 0; f < features; f++) {
        EACH_LANE(w.path[f].followed[i] = 1);
        w.path[f].share = 1;
    }
    for (int64_t first = 0; first < rows->count; first += LANES) {
        const int64_t count = gs_min(LANES, rows->count - first);
        for (int64_t i = 0; i < count; i++)
            for (int64_t f = 0; f < features; f++)
                w.values[f][i] = gs_row(rows, first + i)[f];
        walk_trees(&w, trees, rules, path_weight, effects);
        for (int64_t i = 0; i < count; i++)
            for (int64_t f = 0; f <= features; f++)
                *out++ = f < features ? w.out[f][i] : w.expected;
    }
}
