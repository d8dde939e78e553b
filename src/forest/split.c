#include "src/forest/split.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <math.h>
#include <string.h>

enum { LAST_BIN = GS_BIN_SLOTS - 1, SWEEP = 2 * GS_CUT_LANES };

static const gs_lane_cut NO_CUT = {.gain = -1};

// A node's totals, as the gains need them. Sums are shifted right to fit 31 bits, since 32-bit
// integers convert to floats in vectors.
typedef struct {
    gs_class_tally total;
    int shift;
    int32_t least_left, most_left;
    float honest_weight, weight, mean, thieves, honest, scale;
} node_terms;

GS_INLINE float shifted_sum(const node_terms *node, gs_class_tally tally) {
    return (float)(int32_t)(tally >> node->shift);
}

GS_INLINE float weight_of(const node_terms *node, float count, float sum) {
    return count * node->honest_weight + sum * (1 - node->honest_weight);
}

static node_terms describe_node(const gs_cut_rules *rules, gs_class_tally total) {
    node_terms node = {.total = total,
                       .shift = GS_COUNT_BITS,
                       .least_left = rules->min_leaf,
                       .most_left = gs_tally_count(total) - rules->min_leaf,
                       .honest_weight = rules->honest_weight};
    while (total >> node.shift > INT32_MAX)
        node.shift++;
    const float count = (float)gs_tally_count(total);
    node.thieves = shifted_sum(&node, total);
    node.honest = count - node.thieves;
    node.weight = weight_of(&node, count, node.thieves);
    node.mean = node.thieves / node.weight;
    node.scale = rules->criterion == GS_HELLINGER ? 2 / sqrtf(node.thieves * node.honest) : 0;
    return node;
}

// The fall in squared error for each unit of the node's weight, or the squared Hellinger distance.
GS_INLINE float gain_of(const node_terms *node, gs_criterion criterion, gs_class_tally left) {
    const int32_t count = gs_tally_count(left);
    const float sum = shifted_sum(node, left);
    float gain;
    if (criterion == GS_HELLINGER) {
        const float honest = (float)count - sum;
        gain = fabsf(2 - node->scale * (sqrtf(sum * honest) +
                                        sqrtf((node->thieves - sum) * (node->honest - honest))));
    } else {
        const float weight = weight_of(node, (float)count, sum), excess = sum - node->mean * weight;
        gain = excess * excess / (weight * (node->weight - weight));
    }
    return (count >= node->least_left) & (count <= node->most_left) ? gain : -1;
}

double gs_cut_gain(const gs_cut_rules *rules, gs_class_tally left, gs_class_tally total) {
    const gs_class_tally sides[] = {left, total - left, total};
    double sum[3], honest[3], weight[3], gain = 0;
    for (int i = 0; i < 3; i++) {
        sum[i] = (double)gs_tally_sum(sides[i]);
        honest[i] = gs_tally_count(sides[i]) - sum[i];
        weight[i] = sum[i] + honest[i] * rules->honest_weight;
    }
    for (int i = 0; i < 2; i++)
        gain += rules->criterion == GS_HELLINGER
                    ? pow(sqrt(sum[i] / sum[2]) - sqrt(honest[i] / honest[2]), 2)
                    : weight[i] / weight[2] * pow(sum[i] / weight[i] - sum[2] / weight[2], 2);
    return gain;
}

// Turns the bins into running totals of the values that are present.
GS_VECTORISED static void accumulate(gs_lane_histogram histogram,
                                     gs_class_tally *restrict missing) {
    gs_class_tally running[GS_CUT_LANES] = {0};
    memcpy(missing, histogram[GS_MISSING_BIN], sizeof running);
    memset(histogram[GS_MISSING_BIN], 0, sizeof running);
    for (int bin = 1; bin < GS_BIN_SLOTS; bin++)
        for (int lane = 0; lane < GS_CUT_LANES; lane++)
            histogram[bin][lane] = running[lane] += histogram[bin][lane];
}

GS_INLINE void sweep_bins(node_terms node, gs_criterion criterion, const gs_class_tally *running,
                          int bins, const gs_class_tally *added, float *restrict best,
                          int32_t *restrict best_at) {
    for (int32_t at = 0; at < bins * GS_CUT_LANES; at += SWEEP)
#pragma GCC unroll 1
        for (int i = 0; i < SWEEP; i++) {
            const float gain = gain_of(&node, criterion, running[at + i] + added[i]);
            best_at[i] = gain > best[i] ? at : best_at[i];
            best[i] = gain > best[i] ? gain : best[i];
        }
}

// Scores the cut after each of the bins, two bins at a time. `missing` goes left unless it is null.
GS_VECTORISED static gs_lane_cut best_cut(const node_terms *node, gs_criterion criterion,
                                          const gs_class_tally *running, int bins, int lanes,
                                          const gs_class_tally *missing) {
    gs_class_tally added[SWEEP];
    float best[SWEEP];
    int32_t best_at[SWEEP] = {0};
    for (int i = 0; i < SWEEP; i++) {
        added[i] = missing ? missing[i % GS_CUT_LANES] : 0;
        best[i] = -1;
    }
    if (criterion == GS_HELLINGER)
        sweep_bins(*node, GS_HELLINGER, running, bins, added, best, best_at);
    else
        sweep_bins(*node, GS_SQUARED_ERROR, running, bins, added, best, best_at);
    gs_lane_cut cut = NO_CUT;
    for (int i = 0; i < SWEEP; i++)
        if (best[i] > cut.gain && i % GS_CUT_LANES < lanes)
            cut = (gs_lane_cut){.gain = best[i],
                                .lane = i % GS_CUT_LANES,
                                .bin = (best_at[i] + i) / GS_CUT_LANES,
                                .missing_left = missing != NULL,
                                .left = running[best_at[i] + i] + added[i]};
    return cut;
}

// The first bin whose running count reaches `count`, or the last bin.
GS_INLINE int bin_reaching(gs_lane_histogram running, int lane, int64_t count) {
    int bin = 0;
#pragma GCC unroll 8
    for (int step = GS_BIN_SLOTS / 2; step; step /= 2)
        bin += (gs_tally_count(running[bin + step - 1][lane]) < count) * step;
    return bin;
}

// Moves a cut to the middle of the empty bins around it.
static void centre(gs_lane_cut *cut, gs_lane_histogram running) {
    const int32_t count = gs_tally_count(running[cut->bin][cut->lane]);
    const int first = bin_reaching(running, cut->lane, count);
    const int next = bin_reaching(running, cut->lane, count + 1);
    const bool takes_all = count == gs_tally_count(running[LAST_BIN][cut->lane]);
    cut->bin = takes_all ? LAST_BIN : (first + next - 1) / 2;
}

// Scores every fourth cut, and then all that lie around the best of those.
static gs_lane_cut nearly_best_cut(const node_terms *node, gs_criterion criterion,
                                   const gs_class_tally *running, int bins, int lanes,
                                   const gs_class_tally *missing) {
    enum { GAP = 4, NEAR = 2 * GAP };
    gs_class_tally coarse[GS_BIN_SLOTS / GAP][GS_CUT_LANES];
    for (int64_t i = 0; i < bins / GAP; i++)
        memcpy(coarse[i], running + (GAP * i + GAP - 1) * GS_CUT_LANES, sizeof *coarse);
    const gs_lane_cut rough =
        best_cut(node, criterion, (const gs_class_tally *)coarse, bins / GAP, lanes, missing);
    if (rough.gain < 0)
        return best_cut(node, criterion, running, bins, lanes, missing);
    const int64_t first = gs_min((int64_t)GAP * rough.bin, bins - NEAR);
    gs_lane_cut cut =
        best_cut(node, criterion, running + first * GS_CUT_LANES, NEAR, lanes, missing);
    cut.bin += (int)first;
    return cut;
}

static gs_lane_cut searched_cut(const node_terms *node, const gs_cut_rules *rules,
                                gs_lane_histogram running, int lanes,
                                const gs_class_tally *missing) {
    const gs_class_tally *flat = (const gs_class_tally *)running;
    gs_lane_cut (*const search)(const node_terms *, gs_criterion, const gs_class_tally *, int, int,
                                const gs_class_tally *) = rules->rough ? nearly_best_cut : best_cut;
    gs_lane_cut cut = search(node, rules->criterion, flat, GS_BIN_SLOTS, lanes, NULL);
    gs_class_tally any_missing = 0;
    for (int lane = 0; lane < lanes; lane++)
        any_missing |= missing[lane];
    const gs_lane_cut other =
        any_missing ? search(node, rules->criterion, flat, GS_BIN_SLOTS, lanes, missing) : NO_CUT;
    // A cut with only missing values on its left mirrors one that was scored already.
    if (other.gain > cut.gain && other.left != missing[other.lane])
        cut = other;
    centre(&cut, running);
    return cut;
}

// Cuts beside a random sample, among those that leave `min_leaf` on each side. If there is no such
// cut, it separates the missing values from the rest.
GS_INLINE gs_lane_cut random_cut(const node_terms *node, gs_criterion criterion,
                                 gs_lane_histogram running, int lane, gs_class_tally missing,
                                 uint64_t bits) {
    const gs_class_tally added = bits & 1 ? missing : 0;
    const int32_t present = gs_tally_count(node->total - missing), extra = gs_tally_count(added);
    const int64_t least = gs_max(node->least_left - extra, 1);
    const int64_t most = gs_min(node->most_left - extra, present - 1);
    int bin = bin_reaching(running, lane, least + gs_below(bits, gs_max(most - least + 1, 1)));
    bin -= gs_tally_count(running[bin][lane]) > most;
    const bool found = least <= most && gs_tally_count(running[bin][lane]) >= least;
    bin = found ? bin : LAST_BIN;
    const gs_class_tally left = running[bin][lane] + (found ? added : 0);
    return (gs_lane_cut){.gain = gain_of(node, criterion, left),
                         .lane = lane,
                         .bin = bin,
                         .missing_left = found && added,
                         .left = left};
}

gs_lane_cut gs_find_cut(const gs_cut_rules *rules, gs_lane_histogram histogram, int lanes,
                        gs_class_tally total, gs_rng *rng) {
    const node_terms node = describe_node(rules, total);
    gs_class_tally missing[GS_CUT_LANES];
    accumulate(histogram, missing);
    gs_lane_cut cut = NO_CUT;
    if (!rules->random_cuts)
        cut = searched_cut(&node, rules, histogram, lanes, missing);
    for (int lane = 0; rules->random_cuts && lane < lanes; lane++) {
        const gs_lane_cut drawn =
            random_cut(&node, rules->criterion, histogram, lane, missing[lane], gs_next(rng));
        cut = drawn.gain > cut.gain ? drawn : cut;
    }
    // If the node saw no missing values, those met in scoring go to its larger side.
    if (!missing[cut.lane])
        cut.missing_left = 2 * gs_tally_count(cut.left) > gs_tally_count(total);
    memset(histogram, 0, sizeof(gs_lane_histogram));
    return cut;
}
