// Which features each tree sees.
//
// A tree that sees a third of the features takes a third of the time, but at a high learning rate
// too few trees would then meet the features that matter. So some places go to the features that
// have gained most of late, and only the others are drawn by lot.
#pragma once

#include "src/tree/bins.h"
#include "src/tree/trees.h"

typedef struct {
    int64_t count;     // of the features that vary at all
    int32_t *features; // those, in rising order
    int64_t wanted, favoured;
    double *recent_gain; // for every feature
} gs_feature_draw;

// A tree sees `share` of the features, of which `favoured_share` go by their gain.
gs_feature_draw gs_feature_draw_create(gs_pool *pool, const gs_bins *bins, double share,
                                       double favoured_share);

// `wanted` features, in rising order.
int32_t *gs_draw_features(gs_pool *pool, const gs_feature_draw *draw, uint64_t stream);

// Call it with every tree, in order.
void gs_note_gains(gs_feature_draw *draw, const gs_tree *tree, const float *gains);
