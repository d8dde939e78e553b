// With G and H the sums of gradients and hessians on a side, a cut scores G^2 / (H + l2) summed
// over its two sides. Its gain is half of what that exceeds the unsplit node's score by.
//
// The prefix sums give the left side of every cut, so all cuts of a panel are scored in vectors.
// The missing values are in bin 0, and so on the left of every cut. They are tried on the right by
// subtracting that bin.
#include "src/tree/split.h"

#include "src/base/vector_math.h"

#include <math.h>

// A gain below this share of the node's own score is only rounding error.
static const float NOISE = 1e-6f;
// Keeps the products of the score within a float.
static const double LARGEST_STEPS = 0x1p50;

// In the integer units of this round's gs_gradient_scale.
typedef struct {
    gs_pair total;
    float l2, least_hessian;
} node_terms;

// Two bins make a full vector of floats.
enum { TRIED = 2 * GS_LANES };

typedef struct {
    float of_cut[GS_BIN_SLOTS * GS_LANES]; // after each bin, in each lane; 0 if it is not allowed
    float highest[TRIED];                  // of each lane's even bins, and then of its odd ones
} scores;

// Scores every cut of a panel. `withheld` is moved from the left side of each to the right.
GS_VECTORISED static void score_cuts(const gs_pair *running, int64_t bins, const gs_pair *withheld,
                                     node_terms node, scores *restrict found) {
    gs_pair less[TRIED];
    float highest[TRIED] = {0};
    memcpy(less, withheld, sizeof(gs_panel_line));
    memcpy(less + GS_LANES, withheld, sizeof(gs_panel_line));
    const int32_t gradient = gs_pair_gradient(node.total), hessian = gs_pair_hessian(node.total);
    int64_t first = 0;
    do {
#pragma GCC unroll 1
        for (int at = 0; at < TRIED; at++) {
            const gs_pair left = running[first + at] - less[at];
            const float g_left = (float)gs_pair_gradient(left);
            const float g_right = (float)(gradient - gs_pair_gradient(left));
            const float h_left = (float)gs_pair_hessian(left);
            const float h_right = (float)(hessian - gs_pair_hessian(left));
            const float a = h_left + node.l2, b = h_right + node.l2;
            const float score = (g_left * g_left * b + g_right * g_right * a) / (a * b);
            const float lighter = h_left < h_right ? h_left : h_right;
            const float allowed = lighter >= node.least_hessian ? score : 0;
            found->of_cut[first + at] = allowed;
            highest[at] = allowed > highest[at] ? allowed : highest[at];
        }
    } while ((first += TRIED) < bins * GS_LANES);
    memcpy(found->highest, highest, sizeof highest);
}

static uint8_t first_bin_with(const scores *found, int lane, float score) {
    int bin = 0;
    while (found->of_cut[bin * GS_LANES + lane] < score)
        bin++;
    return (uint8_t)bin;
}

static node_terms read_head(const gs_pair *head, const gs_split_rules *rules,
                            gs_gradient_scale scale) {
    const double rows = fmax((double)head[GS_HEAD_ROWS] / GS_ROW_PARTS, 1);
    const double per_row = gs_pair_hessian(head[GS_HEAD_PAIR]) / rows;
    const double for_rows = rules->least_rows > 1 ? ((double)rules->least_rows - 0.5) * per_row : 1;
    const double least = fmax(fmax(for_rows, 1), rules->least_hessian * scale.hessian);
    return (node_terms){head[GS_HEAD_PAIR], (float)fmin(rules->l2 * scale.hessian, LARGEST_STEPS),
                        (float)least};
}

static void fill_sides(gs_panel_line *bins, int lane, gs_pair total, gs_node_split *split) {
    const gs_pair left = bins[split->cut.last_left][lane] -
                         (split->cut.missing_left ? 0 : bins[GS_MISSING_BIN][lane]);
    split->sides[0] = left;
    split->sides[1] = total - left;
    // If the node saw no missing values, those met in scoring go to its heavier side.
    if (!bins[GS_MISSING_BIN][lane])
        split->cut.missing_left = gs_pair_hessian(left) > gs_pair_hessian(total - left);
}

void gs_search_panel(const gs_histogram_plan *plan, int64_t p, gs_panel_line *panel,
                     const gs_split_rules *rules, gs_gradient_scale scale, gs_node_split *best) {
    static const gs_panel_line NOTHING = {0};
    const node_terms node = read_head(panel[0], rules, scale);
    const float gradient = (float)gs_pair_gradient(node.total);
    const float hessian = (float)gs_pair_hessian(node.total);
    if (hessian < 2 * node.least_hessian)
        return;
    gs_panel_line *bins = panel + 1;
    const float unsplit = gradient * gradient / (hessian + node.l2);
    const double gain_step = scale.hessian / (scale.gradient * scale.gradient) / 2;
    const bool has_missing = memcmp(bins[GS_MISSING_BIN], NOTHING, sizeof NOTHING) != 0;
    for (int missing_left = 0; missing_left <= has_missing; missing_left++) {
        _Alignas(64) scores found;
        score_cuts(*bins, plan->lines - 1, missing_left ? NOTHING : bins[GS_MISSING_BIN], node,
                   &found);
        for (int lane = 0; lane < GS_LANES; lane++) {
            const float even = found.highest[lane], odd = found.highest[GS_LANES + lane];
            const float score = even > odd ? even : odd, gain = score - unsplit;
            const int32_t feature = plan->feature[p * GS_LANES + lane];
            const int64_t priority =
                (int64_t)((uint64_t)gs_float_bits(gain) << 32) | (INT32_MAX - feature);
            if (priority <= best->priority || gain <= NOISE * unsplit ||
                gain * gain_step <= rules->least_gain)
                continue;
            const gs_cut cut = {feature, first_bin_with(&found, lane, score),
                                (uint8_t)missing_left};
            *best = (gs_node_split){.priority = priority, .gain = gain * gain_step, .cut = cut};
            fill_sides(bins, lane, node.total, best);
        }
    }
}
