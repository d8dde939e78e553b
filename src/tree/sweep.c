#include "src/tree/sweep.h"
#include <string.h>

#include "src/base/numeric.h"
#include "src/tree/small_table.h"

enum { LINE = 64, PICKED_LEAVES = 64 };

enum { MOST_SLOTS = GS_MOST_SWEPT_NODES / 4 + 2 };
enum { END, BOTH_LEAVES, LEFT_LEAF, RIGHT_LEAF, NO_LEAF };

// A row goes right if its bin plus `shift`, as a signed byte, is above `limit`. A child that is no
// leaf has left its result in the step's slot or, if it is the second such, in the next slot.
typedef struct gs_sweep_step {
    int32_t feature;
    uint8_t kind, slot, shift;
    int8_t limit;
    uint8_t leaves[2];
} sweep_step;

typedef struct {
    const gs_grown_node *nodes;
    sweep_step *next;
    float *values;
    int leaves;
} sweep_maker;

static void add_steps(sweep_maker *maker, const gs_grown_node *node, int slot) {
    const gs_grown_node *child = &maker->nodes[node->left];
    // Where missing values go right, subtracting one turns their bin 0 into the highest.
    const uint8_t shift = (uint8_t)(128 - !node->cut.missing_left);
    sweep_step step = {node->cut.feature,
                       child[0].left   ? (child[1].left ? NO_LEAF : RIGHT_LEAF)
                       : child[1].left ? LEFT_LEAF
                                       : BOTH_LEAVES,
                       (uint8_t)slot, shift, (int8_t)(node->cut.last_left + shift)};
    for (int side = 0; side < 2; side++)
        if (child[side].left)
            add_steps(maker, &child[side], slot++);
        else
            maker->values[step.leaves[side] = (uint8_t)maker->leaves++] = child[side].value;
    *maker->next++ = step;
}

gs_sweep gs_sweep_create(gs_pool *pool, const gs_grown_node *nodes, int64_t count) {
    sweep_step *steps = GS_NEW(pool, sweep_step, count / 2 + 2);
    sweep_maker maker = {nodes, steps, GS_NEW(pool, float, gs_max(count / 2 + 1, PICKED_LEAVES))};
    if (nodes->left)
        add_steps(&maker, nodes, 0);
    else
        maker.values[0] = nodes->value;
    return (gs_sweep){steps, maker.values, count / 2 + 1};
}

GS_INLINE void choose(sweep_step step, int kind, const uint8_t *restrict bin, uint8_t *restrict own,
                      const uint8_t *restrict next) {
#pragma GCC unroll 16
    for (int i = 0; i < GS_SWEPT_ROWS; i++) {
        const uint8_t left = kind == BOTH_LEAVES || kind == LEFT_LEAF ? step.leaves[0] : own[i];
        const uint8_t right = kind == NO_LEAF     ? next[i]
                              : kind == LEFT_LEAF ? own[i]
                                                  : step.leaves[1];
        own[i] = (int8_t)(bin[i] + step.shift) > step.limit ? right : left;
    }
}

// Leaves the rows' leaf numbers in the first slot.
GS_VECTORISED static void find_leaves(const gs_sweep *tree, const gs_binned_columns *columns,
                                      int64_t first, uint8_t (*slots)[GS_SWEPT_ROWS]) {
    const bool more_rows = first + GS_SWEPT_ROWS < columns->rows;
    if (tree->steps->kind == END)
        memset(slots, 0, sizeof *slots);
    for (const sweep_step *step = tree->steps; step->kind != END; step++) {
        const uint8_t *bin = gs_column(columns, step->feature) + first;
        uint8_t *own = slots[step->slot], *next = slots[step->slot + 1];
        for (int i = 0; more_rows && i < GS_SWEPT_ROWS; i += LINE)
            __builtin_prefetch(bin + GS_SWEPT_ROWS + i);
        if (step->kind == BOTH_LEAVES)
            choose(*step, BOTH_LEAVES, bin, own, next);
        else if (step->kind == LEFT_LEAF)
            choose(*step, LEFT_LEAF, bin, own, next);
        else if (step->kind == RIGHT_LEAF)
            choose(*step, RIGHT_LEAF, bin, own, next);
        else
            choose(*step, NO_LEAF, bin, own, next);
    }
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
    const float *restrict values = tree->values;
#pragma GCC unroll 8
    for (; i < rows; i++)
        sums[i] += values[leaf[i]];
}

void gs_sweep_add(const gs_sweep *trees, int64_t count, const gs_binned_columns *columns,
                  float *scores) {
    const gs_simd simd = gs_simd_level();
    _Alignas(64) uint8_t slots[MOST_SLOTS][GS_SWEPT_ROWS];
    memset(slots, 0, sizeof *slots);
    for (int64_t first = 0; first < columns->rows; first += GS_SWEPT_ROWS)
        for (const gs_sweep *tree = trees; tree < trees + count; tree++) {
            find_leaves(tree, columns, first, slots);
            add_values(simd, tree, slots[0], gs_min(GS_SWEPT_ROWS, columns->rows - first),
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
