// From scores to the integer gradients that one tree is grown on.
//
// A row takes part with some chance, and its gradient is divided by that chance, so that every sum
// keeps its expected value. All draws are keyed by the row, never by its place.
#pragma once

#include "src/base/table.h"
#include "src/tree/loss.h"

// A gradient in the upper 32 bits and a hessian in the lower, so that one addition sums both.
// Each round's scale makes room for the sum over all ranks' rows.
typedef int64_t gs_pair;

static inline int32_t gs_pair_gradient(gs_pair pair) {
    return (int32_t)(pair >> 32);
}

static inline int32_t gs_pair_hessian(gs_pair pair) {
    return (int32_t)pair;
}

enum { GS_ROW_PARTS = 16 };

typedef struct {
    union {
        struct {
            float gradient, hessian;
        } drawn;
        gs_pair pair; // once quantised
    };
    uint32_t row;
    uint32_t stands_for; // rows, in steps of 1 / GS_ROW_PARTS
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
    float group_share; // the plain row sample, which is drawn by group and not weighted
    float floor;       // a smaller gradient takes part with a chance in proportion to its size
    float large;       // GOSS: a smaller gradient takes part with `small_chance`
    float small_chance;
} gs_sampling;

// Upper bounds on the sums of absolute gradients and of hessians. They add up across ranks.
typedef struct {
    int64_t gradient, hessian;
} gs_mass;

// Returns how many entries it drew. `entries` has room for every row.
int64_t gs_draw_entries(const gs_loss *loss, const gs_scored_rows *rows,
                        const gs_sampling *sampling, gs_entry *entries, gs_mass *mass);

// Integer steps in a gradient of one, and in a hessian of one.
typedef struct {
    double gradient, hessian;
} gs_gradient_scale;

// Rounds stochastically, on the finest scale at which the global mass still fits in a pair.
gs_gradient_scale gs_quantise_entries(const gs_loss *loss, const gs_scored_rows *rows,
                                      uint64_t stream, gs_mass mass, gs_entry *entries,
                                      int64_t count);

// GOSS finds its threshold among classes of gradient size, sixteen to each doubling.
enum { GS_SIZE_CLASSES = 1 << 12 };

void gs_count_sizes(const gs_loss *loss, const gs_scored_rows *rows, int64_t *counts);
// From global counts: keeps at most the share `top` whole, and `top + rest` in all.
void gs_choose_goss(const int64_t *counts, double top, double rest, gs_sampling *sampling);
