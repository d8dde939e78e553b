#include "src/tree/predict.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/tree/bin_finder.h"
#include "src/tree/sweep.h"
#include "src/tree/walk.h"

enum { WALKED_ROWS = 2048 };

struct gs_binned_trees {
    int64_t features, count;
    const gs_bin_finder *finders; // [features]; their edges are the trees' own thresholds
    const gs_sweep *sweeps;       // [count]
};

// The nodes of all trees in one array, and the splits among them sorted by feature and threshold.
typedef struct {
    gs_grown_node *nodes;
    gs_keyed *splits;
    int64_t node_count, split_count;
} node_list;

static node_list list_nodes(gs_pool *pool, const gs_trees *trees) {
    const int64_t total = gs_trees_node_count(trees);
    node_list list = {GS_NEW(pool, gs_grown_node, total), GS_NEW(pool, gs_keyed, total)};
    for (const gs_tree *tree = trees->tree; tree < trees->tree + trees->count; tree++)
        for (const gs_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
            const bool leaf = node->feature == GS_LEAF;
            if (!leaf)
                list.splits[list.split_count++] =
                    (gs_keyed){(uint64_t)node->feature << 32 | gs_float_order(node->threshold),
                               list.node_count};
            list.nodes[list.node_count++] =
                (gs_grown_node){.cut = {node->feature, 0, node->missing_left},
                                .left = leaf ? 0 : node->left,
                                .value = node->value};
        }
    gs_sort_keyed(list.splits, list.split_count);
    return list;
}

// Makes a bin edge of each distinct threshold of a feature, and sets the cuts of its splits, which
// start at `*next`. Returns false if there are too many thresholds.
static bool cut_feature(const node_list *list, int64_t feature, int64_t *next,
                        gs_feature_bins *bins) {
    *bins = gs_one_bin();
    for (; *next < list->split_count && (int64_t)(list->splits[*next].key >> 32) == feature;
         ++*next) {
        const float threshold = gs_order_float((uint32_t)list->splits[*next].key);
        const bool known = bins->last_bin > 1 && bins->upper[bins->last_bin - 1] == threshold;
        if (!known && threshold < INFINITY) {
            if (bins->last_bin == GS_BIN_SLOTS - 1)
                return false;
            bins->upper[bins->last_bin++] = threshold;
        }
        list->nodes[list->splits[*next].index].cut.last_left =
            (uint8_t)(bins->last_bin - (threshold < INFINITY));
    }
    return true;
}

// Returns null if a tree has too many leaves, or a feature too many thresholds, to number in a
// byte.
static const gs_binned_trees *bin_trees(gs_pool *pool, const gs_trees *trees) {
    GS_SCRATCH(scratch);
    for (int64_t t = 0; t < trees->count; t++)
        if (trees->tree[t].count > GS_MOST_SWEPT_NODES)
            return NULL;
    const node_list list = list_nodes(scratch, trees);
    gs_bin_finder *finders = GS_NEW(pool, gs_bin_finder, trees->features);
    for (int64_t f = 0, next = 0; f < trees->features; f++) {
        gs_feature_bins bins;
        if (!cut_feature(&list, f, &next, &bins))
            return NULL;
        finders[f] = gs_bin_finder_create(pool, &bins);
    }
    gs_sweep *sweeps = GS_NEW(pool, gs_sweep, trees->count);
    const gs_grown_node *nodes = list.nodes;
    for (int64_t t = 0; t < trees->count; nodes += trees->tree[t++].count)
        sweeps[t] = gs_sweep_create(pool, nodes, trees->tree[t].count);
    const gs_binned_trees binned = {trees->features, trees->count, finders, sweeps};
    return gs_copy(pool, &binned, 1, sizeof binned);
}

static void predict_by_sweeping(const gs_binned_trees *trees, const gs_rows *rows, float *sums) {
    GS_SCRATCH(scratch);
    const int64_t stride = gs_cache_stride(GS_SWEPT_ROWS);
    uint8_t *bins = gs_alloc(scratch, trees->features, stride);
    for (int64_t first = 0; first < rows->count; first += GS_SWEPT_ROWS) {
        const gs_rows part = gs_rows_slice(rows, first, gs_min(GS_SWEPT_ROWS, rows->count - first));
        gs_find_bins(trees->finders, trees->features, &part, bins, 1, stride);
        gs_sweep_add(trees->sweeps, trees->count,
                     &(gs_binned_columns){part.count, trees->features, stride, bins}, sums + first);
    }
}

static void predict_by_walking(const gs_trees *trees, const gs_rows *rows, float *out) {
    for (int64_t first = 0; first < rows->count; first += WALKED_ROWS) {
        const int64_t count = gs_min(WALKED_ROWS, rows->count - first);
        const float *block[WALKED_ROWS];
        for (int64_t i = 0; i < count; i++)
            block[i] = gs_row(rows, first + i);
        for (int64_t t = 0; t < trees->count; t++)
            gs_tree_add(&trees->tree[t], block, count, out + first);
    }
}

gs_predictor gs_predictor_create(gs_pool *pool, const gs_trees *trees) {
    return (gs_predictor){*trees, trees->count ? bin_trees(pool, trees) : NULL};
}

void gs_predict(const gs_predictor *predictor, const gs_rows *rows, float *out) {
    for (int64_t i = 0; i < rows->count; i++)
        out[i] = predictor->trees.base;
    if (predictor->binned)
        predict_by_sweeping(predictor->binned, rows, out);
    else
        predict_by_walking(&predictor->trees, rows, out);
}

void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const gs_predictor predictor = gs_predictor_create(scratch, trees);
    gs_predict(&predictor, rows, out);
}
