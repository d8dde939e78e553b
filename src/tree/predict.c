#include "tree/predict.h"

#include "base/numeric.h"
#include "tree/float_order.h"
#include "tree/tile.h"

#include <string.h>

enum { WALKERS = 8, WALKED_ROWS = 2048, NODES_A_LINE = 64 / sizeof(gs_node) };
enum { MOST_SWEPT_NODES = 511 };

const gs_node *gs_tree_leaf(const gs_tree *tree, const float *row) {
    const gs_node *node = tree->nodes;
    while (node->feature != GS_LEAF)
        node = &tree->nodes[node->left + !gs_goes_left(node, row[node->feature])];
    return node;
}

// Rows walk down side by side and without branches, which hides the wait for each node.
static void walk_together(const gs_node *nodes, const float *const *rows, float *sums) {
    int32_t at[WALKERS] = {0};
    for (int32_t walking = nodes->feature != GS_LEAF; walking;) {
        walking = 0;
        for (int i = 0; i < WALKERS; i++) {
            const gs_node *node = &nodes[at[i]];
            const int32_t inner = -(node->feature != GS_LEAF);
            const int32_t child = node->left + !gs_goes_left(node, rows[i][node->feature & inner]);
            at[i] = (child & inner) | (at[i] & ~inner);
            walking |= inner;
        }
    }
    for (int i = 0; i < WALKERS; i++)
        sums[i] += nodes[at[i]].value;
}

void gs_tree_add(const gs_tree *tree, const float *const *rows, int64_t count, float *sums) {
    // Rows that will visit most of a cold tree get it sooner in order than node by node.
    if (count * tree->depth >= tree->count / 2)
        for (int32_t n = 0; n < tree->count; n += NODES_A_LINE)
            __builtin_prefetch(&tree->nodes[n], 0, 2);
    int64_t i = 0;
    for (; i + WALKERS <= count; i += WALKERS)
        walk_together(tree->nodes, rows + i, sums + i);
    for (; i < count; i++)
        sums[i] += gs_tree_leaf(tree, rows[i])->value;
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

// In a small tree it is faster to put every split to all rows, in vectors. A row carries the number
// of a leaf: 0 at the root, and a new one whenever it turns right.
typedef struct {
    uint32_t feature, from, to;
    uint32_t shift, limit; // right if order - shift > limit; a shift wraps NaN's 0 to the top
} question;

typedef struct gs_questionnaire {
    question *questions; // ended by zeros; given a count, gcc fuses loops and does not vectorise
    float *values;       // by leaf number
} questionnaire;

typedef uint32_t swept_column[GS_TILE_ROWS];

static questionnaire list_questions(gs_pool *pool, const gs_tree *tree) {
    questionnaire list = {GS_NEW(pool, question, tree->count / 2 + 1),
                          GS_NEW(pool, float, tree->count / 2 + 1)};
    uint32_t number[MOST_SWEPT_NODES] = {0}, asked = 0;
    for (int32_t n = 0; n < tree->count; n++) {
        const gs_node *node = &tree->nodes[n];
        if (node->feature == GS_LEAF) {
            list.values[number[n]] = node->value;
            continue;
        }
        const uint32_t shift = !node->missing_left;
        list.questions[asked] = (question){(uint32_t)node->feature, number[n], asked + 1, shift,
                                           gs_float_order(node->threshold) - shift};
        number[node->left] = number[n];
        number[node->left + 1] = ++asked;
    }
    return list;
}

GS_VECTORISED static void load_columns(const gs_rows *rows, int64_t first_row, int64_t features,
                                       swept_column *restrict columns) {
    _Alignas(64) gs_tile tile;
    for (int64_t f = 0; f < features; f++) {
        if (f % GS_TILE_FEATURES == 0)
            gs_load_tile(rows, first_row, f, features, tile);
        const float *value = tile[f % GS_TILE_FEATURES];
        for (int i = 0; i < GS_TILE_ROWS; i++)
            columns[f][i] = isnan(value[i]) ? 0 : gs_float_order(value[i]);
    }
}

GS_VECTORISED static void sweep(const questionnaire *list, swept_column *columns,
                                float *restrict sums) {
    swept_column leaf = {0};
    for (const question *next_question = list->questions; next_question->to; next_question++) {
        const question ask = *next_question;
        const uint32_t *column = columns[ask.feature];
        for (int i = 0; i < GS_TILE_ROWS; i++) {
            const uint32_t next = column[i] - ask.shift > ask.limit ? ask.to : ask.from;
            leaf[i] = leaf[i] == ask.from ? next : leaf[i];
        }
    }
    for (int i = 0; i < GS_TILE_ROWS; i++)
        sums[i] += list->values[leaf[i]];
}

static void predict_by_sweeping(const gs_predictor *predictor, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const gs_trees *trees = &predictor->trees;
    swept_column *columns = GS_NEW(scratch, swept_column, trees->features);
    for (int64_t first = 0; first < rows->count; first += GS_TILE_ROWS) {
        const size_t bytes = gs_min(GS_TILE_ROWS, rows->count - first) * sizeof *out;
        float sums[GS_TILE_ROWS] = {0};
        memcpy(sums, out + first, bytes);
        load_columns(rows, first, trees->features, columns);
        for (int64_t t = 0; t < trees->count; t++)
            sweep(&predictor->lists[t], columns, sums);
        memcpy(out + first, sums, bytes);
    }
}

gs_predictor gs_predictor_create(gs_pool *pool, const gs_trees *trees) {
    for (int64_t t = 0; t < trees->count; t++)
        if (trees->tree[t].count > MOST_SWEPT_NODES)
            return (gs_predictor){*trees, NULL};
    questionnaire *lists = GS_NEW(pool, questionnaire, trees->count);
    for (int64_t t = 0; t < trees->count; t++)
        lists[t] = list_questions(pool, &trees->tree[t]);
    return (gs_predictor){*trees, lists};
}

void gs_predict(const gs_predictor *predictor, const gs_rows *rows, float *out) {
    for (int64_t i = 0; i < rows->count; i++)
        out[i] = predictor->trees.base;
    if (predictor->lists)
        predict_by_sweeping(predictor, rows, out);
    else
        predict_by_walking(&predictor->trees, rows, out);
}

void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const gs_predictor predictor = gs_predictor_create(scratch, trees);
    gs_predict(&predictor, rows, out);
}
