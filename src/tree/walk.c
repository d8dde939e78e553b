#include "src/tree/walk.h"

#include "src/base/numeric.h"
#include "src/base/vector_math.h"

enum { GROUP_ROWS = 256, LEVELS_PER_PASS = 4 };
// Flattening this many nodes takes as long as walking one row down the original tree.
enum { NODES_PER_ROW = 64 };

const gs_node *gs_tree_leaf(const gs_tree *tree, const float *row) {
    const gs_node *node = tree->nodes;
    while (node->feature != GS_LEAF)
        node = &tree->nodes[node->left + !gs_goes_left(node, row[node->feature])];
    return node;
}

// A node in a form that takes one comparison and no branch. Node n is stored at n + 1, so that
// siblings differ only in their lowest bit. NaN fails every comparison, so where NaN must go left,
// the value and the threshold are negated and the children swapped. A leaf has a limit of NaN, and
// leads back to itself.
typedef struct {
    uint32_t feature, sign;
    float limit;
    uint32_t within; // where a value up to the limit goes; NaN and the rest go to its sibling
} flat_node;

// Returns the largest float below -threshold, so that x > threshold exactly if -x is at most the
// result. For an infinite threshold, which no x exceeds, it returns NaN.
static float mirrored(float threshold) {
    const uint32_t bits = gs_float_bits(threshold + 0.0f);
    return gs_bits_float((bits >> 31 ? bits - 1 : bits + 1) ^ 1u << 31);
}

static const flat_node *flatten(gs_pool *pool, const gs_tree *tree) {
    flat_node *flat = GS_NEW(pool, flat_node, tree->count + 1);
    for (uint32_t n = 0; n < (uint32_t)tree->count; n++) {
        const gs_node *node = &tree->nodes[n];
        // This selects with masks, since a branch on leaf or split would be unpredictable.
        const uint32_t leaf = -(uint32_t)(node->feature == GS_LEAF), flip = node->missing_left;
        const uint32_t limit = (gs_float_bits(mirrored(node->threshold)) & -flip) |
                               (gs_float_bits(node->threshold) & ~-flip);
        flat[n + 1] = (flat_node){node->feature & ~leaf, flip << 31, gs_bits_float(limit | leaf),
                                  ((node->left + 1 + flip) & ~leaf) | (((n + 1) ^ 1) & leaf)};
    }
    return flat;
}

GS_INLINE uint32_t follow(const flat_node *node, const float *row) {
    const float value = gs_bits_float(gs_float_bits(row[node->feature]) ^ node->sign);
    return node->within ^ !(value <= node->limit);
}

// A group of rows descends together, so that their cache misses overlap. Every few levels, the rows
// that have reached a leaf are dropped from the group.
static void walk_together(const gs_tree *tree, const flat_node *flat, const float *const *rows,
                          int64_t count, float *sums) {
    const float *row[GROUP_ROWS];
    uint32_t at[GROUP_ROWS], number[GROUP_ROWS], reached[GROUP_ROWS];
    for (uint32_t i = 0; i < count; i++)
        row[i] = rows[i], at[i] = 1, number[i] = i;
    for (int64_t walking = count, kept; walking; walking = kept) {
        for (int level = 0; level < LEVELS_PER_PASS; level++)
            for (int64_t i = 0; i < walking; i++)
                at[i] = follow(&flat[at[i]], row[i]);
        bool goes_on[GROUP_ROWS];
        for (int64_t i = 0; i < walking; i++) {
            goes_on[i] = flat[at[i]].within != (at[i] ^ 1);
            reached[number[i]] = at[i];
        }
        kept = 0;
        for (int64_t i = 0; i < walking; kept += goes_on[i++])
            row[kept] = row[i], at[kept] = at[i], number[kept] = number[i];
    }
    for (int64_t i = 0; i < count; i++)
        sums[i] += tree->nodes[reached[i] - 1].value;
}

void gs_tree_add(const gs_tree *tree, const float *const *rows, int64_t count, float *sums) {
    if (count * NODES_PER_ROW < tree->count) {
        for (int64_t i = 0; i < count; i++)
            sums[i] += gs_tree_leaf(tree, rows[i])->value;
        return;
    }
    GS_SCRATCH(scratch);
    const flat_node *flat = flatten(scratch, tree);
    for (int64_t i = 0; i < count; i += GROUP_ROWS)
        walk_together(tree, flat, rows + i, gs_min(GROUP_ROWS, count - i), sums + i);
}
