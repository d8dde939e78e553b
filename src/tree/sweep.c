#include "src/tree/sweep.h"

#include "src/base/numeric.h"
#include "src/tree/small_table.h"

enum { LINE = 64, PICKED_LEAVES = 64 };

// Rows with the leaf number `from` that go right get the number `to`. A step with `to` 0 ends the
// list: given a count instead, gcc fuses the loops and does not vectorise.
typedef struct gs_sweep_step {
    gs_cut cut;
    uint8_t from, to;
} sweep_step;

gs_sweep gs_sweep_create(gs_pool *pool, const gs_grown_node *nodes, int64_t count) {
    sweep_step *steps = GS_NEW(pool, sweep_step, count / 2 + 1);
    float *values = GS_NEW(pool, float, gs_max(count / 2 + 1, PICKED_LEAVES));
    uint8_t number[GS_MOST_SWEPT_NODES] = {0}, added = 0;
    for (int64_t n = 0; n < count; n++) {
        const gs_grown_node *node = &nodes[n];
        if (!node->left) {
            values[number[n]] = node->value;
            continue;
        }
        steps[added] = (sweep_step){node->cut, number[n], added + 1};
        number[node->left] = number[n];
        number[node->left + 1] = ++added;
    }
    return (gs_sweep){steps, values, count / 2 + 1};
}

GS_INLINE void apply_steps(const sweep_step *steps, const gs_binned_columns *columns, int64_t first,
                           uint8_t *restrict leaf) {
    const bool more_rows = first + GS_SWEPT_ROWS < columns->rows;
    for (const sweep_step *next = steps; next->to; next++) {
        const sweep_step step = *next;
        const uint8_t *bin = gs_column(columns, step.cut.feature) + first;
        for (int i = 0; more_rows && i < GS_SWEPT_ROWS; i += LINE)
            __builtin_prefetch(bin + GS_SWEPT_ROWS + i);
        for (int i = 0; i < GS_SWEPT_ROWS; i++) {
            const uint8_t child = gs_cut_goes_right(step.cut, bin[i]) ? step.to : step.from;
            leaf[i] = leaf[i] == step.from ? child : leaf[i];
        }
    }
}

GS_VECTORISED static void find_leaves(const gs_sweep *tree, const gs_binned_columns *columns,
                                      int64_t first, uint8_t *restrict found) {
    _Alignas(64) uint8_t leaf[GS_SWEPT_ROWS] = {0};
    apply_steps(tree->steps, columns, first, leaf);
    for (int i = 0; i < GS_SWEPT_ROWS; i++)
        found[i] = leaf[i];
}

#ifdef GS_X86
// Does only whole vectors of rows, and returns how many rows that was.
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
