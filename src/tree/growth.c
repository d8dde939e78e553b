#include "src/tree/growth.h"

#include "src/base/numeric.h"

#include <string.h>

gs_growth gs_growth_begin(gs_pool *pool, gs_tree_limits shape, gs_gradient_scale scale) {
    return (gs_growth){.pool = pool,
                       .shape = shape,
                       .scale = scale,
                       .buds = GS_NEW(pool, gs_candidate_node, 2 * shape.leaves),
                       .bud_count = 1,
                       .bud_capacity = 2 * shape.leaves,
                       .leaves = GS_NEW(pool, int32_t, shape.leaves),
                       .imagined = GS_NEW(pool, int32_t, shape.leaves),
                       .leaf_count = 1,
                       .nodes = GS_NEW(pool, gs_grown_node, 2 * shape.leaves),
                       .node_count = 1};
}

// Ties go to the earlier node, since the order of the buds depends on what was opened ahead.
static bool goes_before(const gs_tree_limits *shape, const gs_candidate_node *a,
                        const gs_candidate_node *b) {
    if (shape->level_wise && a->depth != b->depth)
        return a->depth < b->depth;
    return a->split.merit != b->split.merit ? a->split.merit > b->split.merit : a->node < b->node;
}

// The place of the leaf to split next, or -1 if none can be split.
static int64_t find_next(const gs_growth *growth, const int32_t *leaves, int64_t count) {
    int64_t next = -1;
    for (int64_t i = 0; i < count; i++) {
        const gs_candidate_node *bud = &growth->buds[leaves[i]];
        if (bud->split.merit &&
            (next < 0 || goes_before(&growth->shape, bud, &growth->buds[leaves[next]])))
            next = i;
    }
    return next;
}

static void replace_by_children(const gs_candidate_node *bud, int32_t *leaves, int64_t *count,
                                int64_t at) {
    leaves[at] = leaves[--*count];
    for (int side = 0; bud->children && side < 2; side++)
        leaves[(*count)++] = bud->children + side;
}

static int64_t splits_left(const gs_growth *growth) {
    return growth->shape.leaves - 1 - growth->node_count / 2;
}

static bool must_open(const gs_growth *growth, const gs_candidate_node *bud) {
    return !bud->children && bud->depth + 1 < growth->shape.depth && splits_left(growth) > 1;
}

static void add_split(gs_growth *growth, const gs_candidate_node *bud) {
    gs_grown_node *parent = &growth->nodes[bud->node];
    *parent = (gs_grown_node){
        .cut = bud->split.cut, .left = (int32_t)growth->node_count, .gain = bud->split.gain};
    for (int side = 0; side < 2; side++) {
        gs_grown_node *child = &growth->nodes[growth->node_count++];
        child->gradient = gs_pair_gradient(bud->split.sides[side]) / growth->scale.gradient;
        child->hessian = gs_pair_hessian(bud->split.sides[side]) / growth->scale.hessian;
        parent->gradient += child->gradient;
        parent->hessian += child->hessian;
        if (bud->children)
            growth->buds[bud->children + side].node = parent->left + side;
    }
}

// Returns whether the tree is complete.
static bool add_certain_splits(gs_growth *growth) {
    while (splits_left(growth) > 0) {
        const int64_t at = find_next(growth, growth->leaves, growth->leaf_count);
        if (at < 0)
            break;
        const gs_candidate_node *bud = &growth->buds[growth->leaves[at]];
        if (must_open(growth, bud))
            return false;
        add_split(growth, bud);
        replace_by_children(bud, growth->leaves, &growth->leaf_count, at);
    }
    return true;
}

// Plays the growth forward on what is known. Children not yet known will take many of the splits
// that are left, so it looks only a third as far.
static int64_t list_likely(gs_growth *growth, int64_t most, int32_t *to_open) {
    int32_t *leaves = growth->imagined;
    int64_t count = growth->leaf_count, listed = 0;
    memcpy(leaves, growth->leaves, count * sizeof *leaves);
    for (int64_t turn = 0; turn < gs_ceil_div(splits_left(growth), 3) && listed < most; turn++) {
        const int64_t at = find_next(growth, leaves, count);
        if (at < 0)
            break;
        const gs_candidate_node *bud = &growth->buds[leaves[at]];
        if (must_open(growth, bud))
            to_open[listed++] = leaves[at];
        replace_by_children(bud, leaves, &count, at);
    }
    return listed;
}

int64_t gs_growth_advance(gs_growth *growth, int64_t most, int32_t *to_open) {
    if (add_certain_splits(growth))
        return 0;
    const int64_t count = list_likely(growth, most, to_open);
    growth->buds = gs_reserve(growth->pool, growth->buds, &growth->bud_capacity,
                              growth->bud_count + 2 * count, sizeof(gs_candidate_node));
    for (int64_t i = 0; i < count; i++) {
        gs_candidate_node *parent = &growth->buds[to_open[i]];
        parent->children = (int32_t)growth->bud_count;
        for (int side = 0; side < 2; side++)
            growth->buds[growth->bud_count++] = (gs_candidate_node){.depth = parent->depth + 1};
    }
    return count;
}
