#include "tree/predict.h"

#include "base/numeric.h"
#include "tree/float_order.h"

#include <string.h>

enum { WALKERS = 8, WALKED_ROWS = 2048 };
enum { SWEPT_ROWS = 64, LOADED_FEATURES = 16, MOST_SWEPT_NODES = 511 };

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

typedef struct {
    question *questions; // ended by zeros; given a count, gcc fuses loops and does not vectorise
    float *values;       // by leaf number
} questionnaire;

typedef uint32_t swept_column[SWEPT_ROWS];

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

GS_VECTORISED static void load_columns(const gs_rows *rows, int64_t features,
                                       swept_column *restrict columns) {
    for (int64_t first = 0; first < features; first += LOADED_FEATURES) {
        const int64_t count = gs_min(LOADED_FEATURES, features - first);
        for (int64_t i = 0; i < rows->count; i++) {
            const float *row = gs_row(rows, i);
            for (int64_t c = first; c < first + count; c++)
                columns[c][i] = gs_float_bits(row[c]);
        }
        for (int64_t c = first; c < first + count; c++)
            for (int i = 0; i < SWEPT_ROWS; i++) {
                const float value = gs_bits_float(columns[c][i]);
                columns[c][i] = isnan(value) ? 0 : gs_float_order(value);
            }
    }
}

GS_VECTORISED static void sweep(const questionnaire *list, swept_column *columns,
                                float *restrict sums) {
    swept_column leaf = {0};
    for (const question *next_question = list->questions; next_question->to; next_question++) {
        const question ask = *next_question;
        const uint32_t *column = columns[ask.feature];
        for (int i = 0; i < SWEPT_ROWS; i++) {
            const uint32_t next = column[i] - ask.shift > ask.limit ? ask.to : ask.from;
            leaf[i] = leaf[i] == ask.from ? next : leaf[i];
        }
    }
    for (int i = 0; i < SWEPT_ROWS; i++)
        sums[i] += list->values[leaf[i]];
}

static void predict_by_sweeping(const gs_trees *trees, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    questionnaire *lists = GS_NEW(scratch, questionnaire, trees->count);
    for (int64_t t = 0; t < trees->count; t++)
        lists[t] = list_questions(scratch, &trees->tree[t]);
    swept_column *columns = GS_NEW(scratch, swept_column, trees->features);
    for (int64_t first = 0; first < rows->count; first += SWEPT_ROWS) {
        const gs_rows block = gs_rows_slice(rows, first, gs_min(SWEPT_ROWS, rows->count - first));
        float sums[SWEPT_ROWS] = {0};
        memcpy(sums, out + first, block.count * sizeof *out);
        load_columns(&block, trees->features, columns);
        for (int64_t t = 0; t < trees->count; t++)
            sweep(&lists[t], columns, sums);
        memcpy(out + first, sums, block.count * sizeof *out);
    }
}

void gs_trees_predict(const gs_trees *trees, const gs_rows *rows, float *out) {
    int64_t most_nodes = 0;
    for (int64_t t = 0; t < trees->count; t++)
        most_nodes = gs_max(most_nodes, trees->tree[t].count);
    for (int64_t i = 0; i < rows->count; i++)
        out[i] = trees->base;
    if (most_nodes <= MOST_SWEPT_NODES)
        predict_by_sweeping(trees, rows, out);
    else
        predict_by_walking(trees, rows, out);
}
