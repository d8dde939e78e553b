#include "src/tree/growth.h"

#include "src/base/numeric.h"

#include <string.h>

gs_growth gs_growth_begin(gs_pool *pool, gs_tree_limits limits, gs_gradient_scale scale) {
    return (gs_growth){.pool = pool,
                       .limits = limits,
                       .scale = scale,
                       .candidates = GS_NEW(pool, gs_candidate_node, 2 * limits.leaves),
                       .candidate_count = 1,
                       .candidate_capacity = 2 * limits.leaves,
                       .leaves = GS_NEW(pool, int32_t, limits.leaves),
                       .simulated_leaves = GS_NEW(pool, int32_t, limits.leaves),
                       .leaf_count = 1,
                       .nodes = GS_NEW(pool, gs_grown_node, 2 * limits.leaves),
                       .node_count = 1};
}

// Ties are broken by the index in the tree, since the order of the candidates depends on what was
// expanded early.
static bool goes_before(const gs_tree_limits *limits, const gs_candidate_node *a,
                        const gs_candidate_node *b) {
    if (limits->level_wise && a->depth != b->depth)
        return a->depth < b->depth;
    return a->split.priority != b->split.priority ? a->split.priority > b->split.priority
                                                  : a->node < b->node;
}

// The place of the leaf to split next, or -1 if none can be split.
static int64_t find_next(const gs_growth *growth, const int32_t *leaves, int64_t count) {
    int64_t next = -1;
    for (int64_t i = 0; i < count; i++) {
        const gs_candidate_node *candidate = &growth->candidates[leaves[i]];
        if (candidate->split.priority &&
            (next < 0 ||
             goes_before(&growth->limits, candidate, &growth->candidates[leaves[next]])))
            next = i;
    }
    return next;
}

static void replace_by_children(const gs_candidate_node *candidate, int32_t *leaves, int64_t *count,
                                int64_t at) {
    leaves[at] = leaves[--*count];
    for (int side = 0; candidate->children && side < 2; side++)
        leaves[(*count)++] = candidate->children + side;
}

static int64_t splits_left(const gs_growth *growth) {
    return growth->limits.leaves - 1 - growth->node_count / 2;
}

// A split's children need no best splits of their own if they are at the depth limit, or if it is
// the tree's last split.
static bool must_expand(const gs_growth *growth, const gs_candidate_node *candidate) {
    return !candidate->children && candidate->depth + 1 < growth->limits.depth &&
           splits_left(growth) > 1;
}

static void add_split(gs_growth *growth, const gs_candidate_node *candidate) {
    gs_grown_node *parent = &growth->nodes[candidate->node];
    *parent = (gs_grown_node){.cut = candidate->split.cut,
                              .left = (int32_t)growth->node_count,
                              .gain = candidate->split.gain};
    for (int side = 0; side < 2; side++) {
        gs_grown_node *child = &growth->nodes[growth->node_count++];
        child->gradient = gs_pair_gradient(candidate->split.sides[side]) / growth->scale.gradient;
        child->hessian = gs_pair_hessian(candidate->split.sides[side]) / growth->scale.hessian;
        parent->gradient += child->gradient;
        parent->hessian += child->hessian;
        if (candidate->children)
            growth->candidates[candidate->children + side].node = parent->left + side;
    }
}

// Splits leaves in order until one needs expanding first. Returns whether the tree is complete.
static bool add_certain_splits(gs_growth *growth) {
    while (splits_left(growth) > 0) {
        const int64_t at = find_next(growth, growth->leaves, growth->leaf_count);
        if (at < 0)
            break;
        const gs_candidate_node *candidate = &growth->candidates[growth->leaves[at]];
        if (must_expand(growth, candidate))
            return false;
        add_split(growth, candidate);
        replace_by_children(candidate, growth->leaves, &growth->leaf_count, at);
    }
    return true;
}

// Simulates further growth with the gains known so far, and lists the candidates that it would have
// to expand. Children that are not yet known will take many of the remaining splits, so it
// simulates only two fifths of them. The last few are all simulated, since their nodes are small
// and each would otherwise take a round of messages.
static int64_t list_likely(gs_growth *growth, int64_t most, int32_t *to_expand) {
    int32_t *leaves = growth->simulated_leaves;
    int64_t count = growth->leaf_count, listed = 0;
    memcpy(leaves, growth->leaves, count * sizeof *leaves);
    const int64_t splits = gs_min(splits_left(growth), 2 * splits_left(growth) / 5 + 4);
    for (int64_t split = 0; split < splits && listed < most; split++) {
        const int64_t at = find_next(growth, leaves, count);
        if (at < 0)
            break;
        const gs_candidate_node *candidate = &growth->candidates[leaves[at]];
        if (must_expand(growth, candidate))
            to_expand[listed++] = leaves[at];
        replace_by_children(candidate, leaves, &count, at);
    }
    return listed;
}

int64_t gs_growth_advance(gs_growth *growth, int64_t most, int32_t *to_expand) {
    if (add_certain_splits(growth))
        return 0;
    const int64_t count = list_likely(growth, most, to_expand);
    growth->candidates = gs_reserve(growth->pool, growth->candidates, &growth->candidate_capacity,
                                    growth->candidate_count + 2 * count, sizeof(gs_candidate_node));
    for (int64_t i = 0; i < count; i++) {
        gs_candidate_node *parent = &growth->candidates[to_expand[i]];
        parent->children = (int32_t)growth->candidate_count;
        for (int side = 0; side < 2; side++)
            growth->candidates[growth->candidate_count++] =
                (gs_candidate_node){.depth = parent->depth + 1};
    }
    return count;
}
