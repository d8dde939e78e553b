// Finds a node's split from the histograms of up to eight features, one in each SIMD lane.
//
// The histograms are turned into prefix sums, which give the left side of every cut. A random
// forest then scores all cuts in vectors, with the missing values on the right and, if there are
// any, on the left. Extra trees score one random cut for each feature.
#pragma once

#include "src/base/random.h"
#include "src/tree/bins.h"

// Gini impurity is the squared error of labels 0 and 1, so it also serves regression.
typedef enum { GS_SQUARED_ERROR, GS_HELLINGER } gs_criterion;

// A count of samples in the low bits and the sum of their targets' levels in the high bits, so that
// one addition updates both.
typedef uint64_t gs_class_tally;
enum { GS_COUNT_BITS = 24, GS_MOST_SAMPLES = (1 << GS_COUNT_BITS) - 1 };

static inline gs_class_tally gs_tally_of(uint64_t count, uint64_t sum) {
    return sum << GS_COUNT_BITS | count;
}

static inline int32_t gs_tally_count(gs_class_tally tally) {
    return (int32_t)(tally & GS_MOST_SAMPLES);
}

static inline int64_t gs_tally_sum(gs_class_tally tally) {
    return (int64_t)(tally >> GS_COUNT_BITS);
}

// Features lie side by side, so that one vector addition advances all their running totals.
enum { GS_CUT_LANES = 8 };
typedef gs_class_tally gs_lane_histogram[GS_BIN_SLOTS][GS_CUT_LANES];

typedef struct {
    gs_criterion criterion;
    bool random_cuts; // try one random cut for each feature, instead of every cut
    int32_t min_leaf;
    float honest_weight; // that of a thief is 1; 1 in regression
    bool rough;          // a cut that is nearly the best will do
} gs_cut_rules;

typedef struct {
    float gain; // comparable within one node; negative where there is no legal split
    int lane;
    int bin; // the last that goes left
    bool missing_left;
    gs_class_tally left;
} gs_lane_cut;

// The plain reference for the gain of splitting `left` off a node's `total`.
double gs_cut_gain(const gs_cut_rules *rules, gs_class_tally left, gs_class_tally total);

// The best cut in the first `lanes` lanes, each of which adds up to `total`. Empties the histogram.
gs_lane_cut gs_find_cut(const gs_cut_rules *rules, gs_lane_histogram histogram, int lanes,
                        gs_class_tally total, gs_rng *rng);
