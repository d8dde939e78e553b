#include "src/tree/sweep.h"

#include "src/base/numeric.h"
#include "src/tree/small_table.h"

enum { LINE = 64, PICKED_LEAVES = 64 };

// A list ends with `to` 0. Given a count instead, gcc fuses the loops and does not vectorise.
typedef struct gs_question {
    gs_cut cut;
    uint8_t from, to;
} question;

gs_sweep gs_sweep_create(gs_pool *pool, const gs_grown_node *nodes, int64_t count) {
    question *questions = GS_NEW(pool, question, count / 2 + 1);
    float *values = GS_NEW(pool, float, gs_max(count / 2 + 1, PICKED_LEAVES));
    uint8_t number[GS_MOST_SWEPT_NODES] = {0}, asked = 0;
    for (int64_t n = 0; n < count; n++) {
        const gs_grown_node *node = &nodes[n];
        if (!node->left) {
            values[number[n]] = node->value;
            continue;
        }
        questions[asked] = (question){node->cut, number[n], asked + 1};
        number[node->left] = number[n];
        number[node->left + 1] = ++asked;
    }
    return (gs_sweep){questions, values, count / 2 + 1};
}

GS_INLINE void ask_all(const question *questions, const gs_binned_columns *columns, int64_t first,
                       uint8_t *restrict leaf) {
    const bool more_rows = first + GS_SWEPT_ROWS < columns->rows;
    for (const question *next = questions; next->to; next++) {
        const question ask = *next;
        const uint8_t *bin = gs_column(columns, ask.cut.feature) + first;
        for (int i = 0; more_rows && i < GS_SWEPT_ROWS; i += LINE)
            __builtin_prefetch(bin + GS_SWEPT_ROWS + i);
        for (int i = 0; i < GS_SWEPT_ROWS; i++) {
            const uint8_t child = gs_cut_goes_right(ask.cut, bin[i]) ? ask.to : ask.from;
            leaf[i] = leaf[i] == ask.from ? child : leaf[i];
        }
    }
}

GS_VECTORISED static void find_leaves(const gs_sweep *tree, const gs_binned_columns *columns,
                                      int64_t first, uint8_t *restrict found) {
    _Alignas(64) uint8_t leaf[GS_SWEPT_ROWS] = {0};
    ask_all(tree->questions, columns, first, leaf);
    for (int i = 0; i < GS_SWEPT_ROWS; i++)
        found[i] = leaf[i];
}

#ifdef GS_X86
// Returns how many rows it did: all the whole vectors.
GS_AVX512 static int64_t add_picked(const float *values, const uint8_t *leaf, int64_t rows,
                                    float *sums) {
    int64_t i = 0;
    for (; i + 16 <= rows; i += 16) {
        const __m512i number = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(leaf + i)));
        _mm512_storeu_ps(sums + i, _mm512_loadu_ps(sums + i) + gs_pick_of_64(values, number));
    }
    return i;
}
#endif

static void add_values(gs_simd simd, const gs_sweep *tree, const uint8_t *leaf, int64_t rows,
                       float *restrict sums) {
    int64_t i = 0;
#ifdef GS_X86
    if (simd == GS_SIMD_AVX512 && tree->leaves <= PICKED_LEAVES)
        i = add_picked(tree->values, leaf, rows, sums);
#endif
    (void)simd;
    for (; i < rows; i++)
        sums[i] += tree->values[leaf[i]];
}

void gs_sweep_add(const gs_sweep *trees, int64_t count, const gs_binned_columns *columns,
                  float *scores) {
    const gs_simd simd = gs_simd_level();
    _Alignas(64) uint8_t leaf[GS_SWEPT_ROWS];
    for (int64_t first = 0; first < columns->rows; first += GS_SWEPT_ROWS)
        for (const gs_sweep *tree = trees; tree < trees + count; tree++) {
            find_leaves(tree, columns, first, leaf);
            add_values(simd, tree, leaf, gs_min(GS_SWEPT_ROWS, columns->rows - first),
                       scores + first);
        }
}

void gs_add_grown_tree(const gs_binned_columns *columns, const gs_grown_node *nodes, int64_t count,
                       float *scores) {
    if (count <= GS_MOST_SWEPT_NODES) {
        GS_SCRATCH(scratch);
        const gs_sweep tree = gs_sweep_create(scratch, nodes, count);
        gs_sweep_add(&tree, 1, columns, scores);
        return;
    }
    for (int64_t i = 0; i < columns->rows; i++) {
        const gs_grown_node *node = nodes;
        while (node->left)
            node = &nodes[node->left +
                          gs_cut_goes_right(node->cut, gs_column(columns, node->cut.feature)[i])];
        scores[i] += node->value;
    }
}
