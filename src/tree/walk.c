#include "src/tree/walk.h"

#include "src/base/numeric.h"
#include "src/base/vector_math.h"

enum { WALKERS = 256, LEVELS_A_PASS = 4 };
// Turning so many nodes into signposts takes as long as walking one row without them.
enum { NODES_A_ROW = 64 };

const gs_node *gs_tree_leaf(const gs_tree *tree, const float *row) {
    const gs_node *node = tree->nodes;
    while (node->feature != GS_LEAF)
        node = &tree->nodes[node->left + !gs_goes_left(node, row[node->feature])];
    return node;
}

// A node as one comparison without a branch. Node n is signpost n + 1, which makes siblings differ
// in their lowest bit alone. Where NaN goes left the value is negated, and a leaf points at itself.
typedef struct {
    uint32_t feature, sign;
    float limit;
    uint32_t within; // where a value up to the limit goes; NaN and the rest go to its sibling
} signpost;

// The largest number below minus `threshold`. Nothing lies above infinity, so that gives NaN.
static float mirrored(float threshold) {
    const uint32_t bits = gs_float_bits(threshold + 0.0f);
    return gs_bits_float((bits >> 31 ? bits - 1 : bits + 1) ^ 1u << 31);
}

static const signpost *put_up_signposts(gs_pool *pool, const gs_tree *tree) {
    signpost *posts = GS_NEW(pool, signpost, tree->count + 1);
    for (uint32_t n = 0; n < (uint32_t)tree->count; n++) {
        const gs_node *node = &tree->nodes[n];
        // Masks, since leaves and splits follow no pattern that a processor could predict.
        const uint32_t leaf = -(uint32_t)(node->feature == GS_LEAF), flip = node->missing_left;
        const uint32_t limit = (gs_float_bits(mirrored(node->threshold)) & -flip) |
                               (gs_float_bits(node->threshold) & ~-flip);
        posts[n + 1] = (signpost){node->feature & ~leaf, flip << 31, gs_bits_float(limit | leaf),
                                  ((node->left + 1 + flip) & ~leaf) | (((n + 1) ^ 1) & leaf)};
    }
    return posts;
}

GS_INLINE uint32_t follow(const signpost *post, const float *row) {
    const float value = gs_bits_float(gs_float_bits(row[post->feature]) ^ post->sign);
    return post->within ^ !(value <= post->limit);
}

// Rows go down side by side, which hides the wait for each node. Every few levels, those that have
// come to rest drop out.
static void walk_together(const gs_tree *tree, const signpost *posts, const float *const *rows,
                          int64_t count, float *sums) {
    const float *row[WALKERS];
    uint32_t at[WALKERS], number[WALKERS], reached[WALKERS];
    for (uint32_t i = 0; i < count; i++)
        row[i] = rows[i], at[i] = 1, number[i] = i;
    for (int64_t walking = count, kept; walking; walking = kept) {
        for (int level = 0; level < LEVELS_A_PASS; level++)
            for (int64_t i = 0; i < walking; i++)
                at[i] = follow(&posts[at[i]], row[i]);
        bool goes_on[WALKERS];
        for (int64_t i = 0; i < walking; i++) {
            goes_on[i] = posts[at[i]].within != (at[i] ^ 1);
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
    if (count * NODES_A_ROW < tree->count) {
        for (int64_t i = 0; i < count; i++)
            sums[i] += gs_tree_leaf(tree, rows[i])->value;
        return;
    }
    GS_SCRATCH(scratch);
    const signpost *posts = put_up_signposts(scratch, tree);
    for (int64_t i = 0; i < count; i += WALKERS)
        walk_together(tree, posts, rows + i, gs_min(WALKERS, count - i), sums + i);
}
