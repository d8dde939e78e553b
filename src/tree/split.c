#include "tree/split.h"

#include "base/vector_math.h"

#include <math.h>

// A gain below this share of the node's own score is rounding.
static const float NOISE = 1e-6f;
// Keeps the products of the score within a float.
static const double LARGEST_STEPS = 0x1p50;

// In the round's integer steps.
typedef struct {
    gs_pair total;
    float l2, least_hessian;
} node_terms;

typedef struct {
    float score[GS_LANES];
    int32_t last_left[GS_LANES];
} lane_bests;

// Tries a cut after every bin, in all lanes at once. The left side starts with `missing`.
GS_VECTORISED static void scan(gs_line *bins, int32_t count, const gs_pair *missing,
                               node_terms node, lane_bests *restrict best) {
    gs_line left;
    lane_bests found = {{0}, {0}};
    memcpy(left, missing, sizeof left);
    const int32_t gradient = gs_pair_gradient(node.total), hessian = gs_pair_hessian(node.total);
    for (int32_t bin = 1; bin < count; bin++)
#pragma GCC unroll 1
        for (int lane = 0; lane < GS_LANES; lane++) {
            left[lane] += bins[bin][lane];
            const float g_left = (float)gs_pair_gradient(left[lane]);
            const float g_right = (float)(gradient - gs_pair_gradient(left[lane]));
            const float h_left = (float)gs_pair_hessian(left[lane]);
            const float h_right = (float)(hessian - gs_pair_hessian(left[lane]));
            const float a = h_left + node.l2, b = h_right + node.l2;
            const float score = (g_left * g_left * b + g_right * g_right * a) / (a * b);
            const bool better = (score > found.score[lane]) & (h_left >= node.least_hessian) &
                                (h_right >= node.least_hessian);
            found.score[lane] = better ? score : found.score[lane];
            found.last_left[lane] = better ? bin : found.last_left[lane];
        }
    *best = found;
}

static node_terms read_head(const gs_pair *head, const gs_split_rules *rules, gs_scale scale) {
    const double rows = fmax((double)head[GS_HEAD_ROWS] / GS_ROW_PARTS, 1);
    const double per_row = gs_pair_hessian(head[GS_HEAD_PAIR]) / rows;
    const double for_rows = rules->least_rows > 1 ? ((double)rules->least_rows - 0.5) * per_row : 1;
    const double least = fmax(fmax(for_rows, 1), rules->least_hessian * scale.hessian);
    return (node_terms){head[GS_HEAD_PAIR], (float)fmin(rules->l2 * scale.hessian, LARGEST_STEPS),
                        (float)least};
}

static void fill_sides(gs_line *bins, int lane, gs_pair total, gs_split *split) {
    gs_pair left = 0;
    for (int bin = !split->cut.missing_left; bin <= split->cut.last_left; bin++)
        left += bins[bin][lane];
    split->sides[0] = left;
    split->sides[1] = total - left;
    // With no missing value to learn from, later ones follow most of the rows.
    if (!bins[GS_MISSING_BIN][lane])
        split->cut.missing_left = gs_pair_hessian(left) > gs_pair_hessian(total - left);
}

void gs_search_panel(const gs_histogram_plan *plan, int64_t p, gs_line *panel,
                     const gs_split_rules *rules, gs_scale scale, gs_split *best) {
    static const gs_line NOTHING = {0};
    const node_terms node = read_head(panel[0], rules, scale);
    const float gradient = (float)gs_pair_gradient(node.total);
    const float hessian = (float)gs_pair_hessian(node.total);
    if (hessian < 2 * node.least_hessian)
        return;
    gs_line *bins = panel + 1;
    const float unsplit = gradient * gradient / (hessian + node.l2);
    const double gain_step = scale.hessian / (scale.gradient * scale.gradient) / 2;
    const bool has_missing = memcmp(bins[GS_MISSING_BIN], NOTHING, sizeof NOTHING) != 0;
    for (int missing_left = 0; missing_left <= has_missing; missing_left++) {
        lane_bests found;
        scan(bins, (int32_t)plan->lines - 1, missing_left ? bins[GS_MISSING_BIN] : NOTHING, node,
             &found);
        for (int lane = 0; lane < GS_LANES; lane++) {
            const int32_t feature = plan->feature[p * GS_LANES + lane];
            const float gain = found.score[lane] - unsplit;
            if (gain <= NOISE * unsplit || gain * gain_step <= rules->least_gain)
                continue;
            const int64_t merit = (int64_t)gs_float_bits(gain) << 32 | (INT32_MAX - feature);
            if (merit <= best->merit)
                continue;
            const gs_cut cut = {feature, (uint8_t)found.last_left[lane], (uint8_t)missing_left};
            *best = (gs_split){.merit = merit, .gain = gain * gain_step, .cut = cut};
            fill_sides(bins, lane, node.total, best);
        }
    }
}
