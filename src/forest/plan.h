// What determines a forest: the rows that its trees grow on, and the rules that they follow.
#pragma once

#include "src/forest/split.h"

// Sliding windows over a row, each of which is a sample. A forest that does not scan has one
// window, the whole row.
typedef struct {
    int64_t length, stride, positions;
} gs_windows;

static inline gs_windows gs_windows_over(int64_t steps, int64_t length, int64_t stride) {
    return (gs_windows){length, stride, (steps - length) / stride + 1};
}

// Each tree sees a share of the groups, drawn without replacement. All rows and windows of a group
// are thus in a tree's bag, or out of it, together.
typedef struct {
    uint64_t seed;
    double share;
    // If not 0, the groups fall into this many folds. Tree t leaves out fold t % folds, and draws
    // its share from the others.
    int64_t folds;
    uint64_t fold_stream;
} gs_bags;

typedef struct {
    gs_bags all;
    uint64_t stream;
    int64_t fold_left_out;
} gs_bag;

static inline gs_bag gs_bag_of(const gs_bags *bags, int64_t tree) {
    return (gs_bag){.all = *bags,
                    .stream = gs_stream(bags->seed, "bag", (uint64_t)tree),
                    .fold_left_out = bags->folds ? tree % bags->folds : -1};
}

static inline bool gs_fold_is_left_out(const gs_bag *bag, uint64_t group) {
    return bag->all.folds &&
           gs_below(gs_draw(bag->all.fold_stream, group), bag->all.folds) == bag->fold_left_out;
}

static inline bool gs_in_bag(const gs_bag *bag, uint64_t group) {
    return (gs_uniform(gs_draw(bag->stream, group)) < bag->all.share) &
           !gs_fold_is_left_out(bag, group);
}

// Whether the tree may vote on a training row of this group: the row must be in the fold that the
// tree left out or, without folds, out of its bag.
static inline bool gs_may_vote(const gs_bag *bag, uint64_t group) {
    return bag->all.folds ? gs_fold_is_left_out(bag, group) : !gs_in_bag(bag, group);
}

typedef struct {
    int64_t trees;
    gs_windows windows;
    gs_bags bags;
    gs_criterion criterion;
    bool random_cuts;
    int64_t tried_features; // at each split
    int64_t min_leaf, most_leaves, most_levels;
} gs_forest_plan;

// All ranks' training rows, in bins. The bins take less than 4 GB, so an offset fits 32 bits.
typedef struct {
    int64_t rows; // at most GS_MOST_SAMPLES
    gs_bins bins;
    const uint8_t *values; // [rows][bins.features]
    const uint64_t *group;
    // Targets are quantised to least_target + level * level_size. Labels have the levels 0 and 1.
    const uint32_t *level;
    uint32_t top_level;
    double least_target, level_size;
    float honest_weight; // corrects for a sample that favours the rare class
} gs_forest_table;

// A scanning tree takes about this many of its bag's windows, and never more than the limit.
enum { GS_SCANNED_SAMPLES = 200000, GS_MOST_SCANNED_SAMPLES = 1 << 18 };
