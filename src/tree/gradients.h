// Turns the rows' scores into the integer gradients that one tree is grown on.
//
// A row is sampled with some probability, and its gradient and hessian are divided by that
// probability, so that every sum keeps its expected value. They are then rounded at random to
// integers, whose sums do not depend on the order of addition. Every random draw is keyed by the
// row's key, never by its position, so it is the same on any rank.
#pragma once

#include "src/base/table.h"
#include "src/tree/loss.h"

// A gradient in the upper 32 bits and a hessian in the lower, so that one addition sums both. Each
// round's scale is chosen so that the sum over all ranks' rows cannot overflow.
typedef int64_t gs_pair;

static inline int32_t gs_pair_gradient(gs_pair pair) {
    return (int32_t)(pair >> 32);
}

static inline int32_t gs_pair_hessian(gs_pair pair) {
    return (int32_t)pair;
}

enum { GS_ROW_PARTS = 16 };

// A row that was sampled for the current tree.
typedef struct {
    union {
        struct {
            float gradient, hessian;
        } drawn;
        gs_pair pair; // once quantised
    };
    uint32_t row;
    uint32_t weight; // how many rows it represents, in units of 1 / GS_ROW_PARTS
} gs_entry;

// What boosting keeps for each of a rank's rows.
typedef struct {
    int64_t count;
    float *scores;
    const float *targets;
    const uint32_t *keys, *groups;
} gs_scored_rows;

// The scores start at zero.
gs_scored_rows gs_score_rows(gs_pool *pool, const gs_rows *rows);

typedef struct {
    uint64_t stream;   // of this round
    float group_share; // --row-sample, which is drawn by group and does not reweight
    float floor;       // a smaller gradient is sampled in proportion to its size
    float large;       // GOSS: a smaller gradient is sampled with `small_chance`
    float small_chance;
} gs_sampling;

// Upper bounds on the sums of absolute gradients and of hessians. They add up across ranks.
typedef struct {
    int64_t gradient, hessian;
} gs_gradient_bounds;

// Samples this rank's rows into `entries`, which needs room for all of them, and returns how many
// it took. `bounds` gets this rank's part.
int64_t gs_draw_entries(const gs_loss *loss, const gs_scored_rows *rows,
                        const gs_sampling *sampling, gs_entry *entries, gs_gradient_bounds *bounds);

// The integers that stand for a gradient of 1 and a hessian of 1.
typedef struct {
    double gradient, hessian;
} gs_gradient_scale;

// Rounds the entries stochastically, on the finest scale at which `bounds`, summed over all ranks,
// still fits in a pair.
gs_gradient_scale gs_quantise_entries(const gs_loss *loss, const gs_scored_rows *rows,
                                      uint64_t stream, gs_gradient_bounds bounds, gs_entry *entries,
                                      int64_t count);

// Gradient-based one-side sampling (GOSS) finds its threshold in a histogram of the gradients'
// sizes, which has 16 classes for each power of two.
enum { GS_SIZE_CLASSES = 1 << 12 };

void gs_count_sizes(const gs_loss *loss, const gs_scored_rows *rows, int64_t *counts);
// Takes the counts of all ranks. Sets `large` so that at most the share `top` of the rows is always
// kept, and `small_chance` so that `top + rest` are kept in all.
void gs_choose_goss(const int64_t *counts, double top, double rest, gs_sampling *sampling);
