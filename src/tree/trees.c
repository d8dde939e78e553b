#include "src/tree/trees.h"

#include "src/base/numeric.h"

#include <string.h>

static const struct part {
    const char *name;
    gs_type type;
    size_t offset;
} PARTS[] = {
    {"feature", GS_I32, offsetof(gs_node, feature)},
    {"threshold", GS_F32, offsetof(gs_node, threshold)},
    {"left", GS_I32, offsetof(gs_node, left)},
    {"missing_left", GS_U8, offsetof(gs_node, missing_left)},
    {"value", GS_F32, offsetof(gs_node, value)},
    {"cover", GS_F32, offsetof(gs_node, cover)},
};

// A member takes one byte or four. With a constant size in each case, the compiler inlines the
// copies.
static void copy_part(char *to, size_t to_stride, const char *from, size_t from_stride,
                      int64_t count, size_t size) {
    for (int64_t n = 0; n < count; n++)
        if (size == 1)
            to[n * to_stride] = from[n * from_stride];
        else
            memcpy(to + n * to_stride, from + n * from_stride, sizeof(float));
}

void gs_trees_set_base(gs_state *group, double base) {
    gs_state_put_real(group, "base", base);
    gs_state_append(group, "node_count", GS_I32, 0, 1, NULL);
    for (int p = 0; p < GS_COUNT(PARTS); p++)
        gs_state_append(group, PARTS[p].name, PARTS[p].type, 0, 1, NULL);
}

void gs_trees_append(gs_state *group, const gs_tree *trees, int64_t count) {
    int64_t added = 0;
    for (int64_t t = 0; t < count; added += trees[t++].count)
        gs_state_append(group, "node_count", GS_I32, 1, 1, &trees[t].count);
    // Growing a column may move it, so each grows only once.
    gs_state *column[GS_COUNT(PARTS)];
    for (int p = 0; p < GS_COUNT(PARTS); p++) {
        column[p] = gs_state_find(group, PARTS[p].name);
        column[p]->data = gs_resize(column[p]->pool, column[p]->data, column[p]->rows + added,
                                    gs_type_size(PARTS[p].type));
    }
    for (const gs_tree *tree = trees; tree < trees + count; tree++)
        for (int p = 0; p < GS_COUNT(PARTS); p++) {
            const size_t size = gs_type_size(PARTS[p].type);
            copy_part((char *)column[p]->data + column[p]->rows * size, size,
                      (const char *)tree->nodes + PARTS[p].offset, sizeof(gs_node), tree->count,
                      size);
            column[p]->rows += tree->count;
        }
}

void gs_trees_keep(gs_state *group, int64_t count) {
    gs_state *sizes = gs_state_find(group, "node_count");
    sizes->rows = gs_min(sizes->rows, count);
    int64_t nodes = 0;
    for (int64_t t = 0; t < sizes->rows; t++)
        nodes += ((const int32_t *)sizes->data)[t];
    for (int p = 0; p < GS_COUNT(PARTS); p++)
        gs_state_find(group, PARTS[p].name)->rows = nodes;
}

static gs_status read_nodes(gs_pool *pool, const gs_state *group, int64_t count, gs_node **nodes,
                            gs_error *error) {
    const gs_state *column[GS_COUNT(PARTS)];
    for (int p = 0; p < GS_COUNT(PARTS); p++)
        GS_TRY(gs_state_get(group, PARTS[p].name, PARTS[p].type, count, 1, &column[p], error));
    *nodes = GS_NEW(pool, gs_node, count);
    for (int p = 0; p < GS_COUNT(PARTS); p++) {
        const size_t size = gs_type_size(PARTS[p].type);
        copy_part((char *)*nodes + PARTS[p].offset, sizeof **nodes, column[p]->data, size, count,
                  size);
    }
    return GS_OK;
}

// Checks a tree that was read from a file, and sets its depth. Returns what is wrong, or null if
// the numbers are valid and every node but the root has one earlier parent.
static const char *measure_tree(gs_tree *tree, int64_t features) {
    GS_SCRATCH(scratch);
    int32_t *depth = GS_NEW(scratch, int32_t, tree->count);
    for (int32_t n = 0; n < tree->count; n++) {
        const gs_node *node = &tree->nodes[n];
        if (n > 0 && depth[n] == 0)
            return "a node without a parent";
        if (!isfinite(node->value) || !isfinite(node->cover) || node->cover <= 0 ||
            isnan(node->threshold) || node->missing_left > 1)
            return "a number that no training gives";
        if (node->feature == GS_LEAF)
            continue;
        if (node->feature < 0 || node->feature >= features)
            return "a split on a feature that does not exist";
        if (node->left <= n || node->left >= tree->count - 1)
            return "a child out of range";
        if (depth[node->left] || depth[node->left + 1])
            return "a node with two parents";
        depth[node->left] = depth[node->left + 1] = depth[n] + 1;
        tree->depth = (int32_t)gs_max(tree->depth, depth[n] + 1);
    }
    return tree->depth > GS_DEEPEST_TREE ? "too many levels" : NULL;
}

gs_status gs_trees_open(gs_pool *pool, const gs_state *group, int64_t features, gs_trees *trees,
                        gs_error *error) {
    const gs_state *sizes;
    double base;
    GS_TRY(gs_state_get_real(group, "base", &base, error));
    GS_TRY(gs_state_get(group, "node_count", GS_I32, GS_ANY, 1, &sizes, error));
    if (!isfinite((float)base))
        return GS_FAIL(error, "the trees' base is out of range");
    gs_tree *tree = GS_NEW(pool, gs_tree, sizes->rows);
    int64_t total = 0;
    for (int64_t t = 0; t < sizes->rows; t++) {
        tree[t].count = ((const int32_t *)sizes->data)[t];
        if (tree[t].count < 1)
            return GS_FAIL(error, "tree %lld has no root", (long long)t);
        total += tree[t].count;
    }
    gs_node *nodes;
    GS_TRY(read_nodes(pool, group, total, &nodes, error));
    for (int64_t t = 0; t < sizes->rows; nodes += tree[t++].count) {
        tree[t].nodes = nodes;
        const char *fault = measure_tree(&tree[t], features);
        if (fault)
            return GS_FAIL(error, "tree %lld has %s", (long long)t, fault);
    }
    *trees = (gs_trees){sizes->rows, features, tree, (float)base};
    return GS_OK;
}

int64_t gs_trees_node_count(const gs_trees *trees) {
    int64_t nodes = 0;
    for (int64_t t = 0; t < trees->count; t++)
        nodes += trees->tree[t].count;
    return nodes;
}
