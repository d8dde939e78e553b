#include "mpi/train/boost/feature_draw.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"
#include "src/tree/histogram.h"

#include <math.h>
#include <stdlib.h>

// What is left of a feature's gain after each further tree.
static const double FADING = 0.85;

gs_feature_draw gs_feature_draw_create(gs_pool *pool, const gs_bins *bins, double share,
                                       double favoured_share) {
    gs_feature_draw draw = {.features = GS_NEW(pool, int32_t, bins->features),
                            .recent_gain = GS_NEW(pool, double, bins->features)};
    for (int32_t f = 0; f < bins->features; f++)
        if (!bins->of[f].constant)
            draw.features[draw.count++] = f;
    draw.count = gs_max(draw.count, 1);
    draw.wanted = gs_max(1, lround(share * (double)draw.count));
    draw.favoured = lround(favoured_share * (double)draw.wanted);
    return draw;
}

// Selection sampling among those that are not favoured, which yields the features in rising order.
int32_t *gs_draw_features(gs_pool *pool, const gs_feature_draw *draw, uint64_t stream) {
    GS_SCRATCH(scratch);
    bool *is_favoured = GS_NEW(scratch, bool, draw->count);
    gs_keyed *by_gain = GS_NEW(scratch, gs_keyed, draw->count);
    int64_t gaining = 0;
    for (int64_t i = 0; i < draw->count && draw->favoured; i++)
        if (draw->recent_gain[draw->features[i]] > 0)
            by_gain[gaining++] =
                (gs_keyed){gs_falling_key(draw->recent_gain[draw->features[i]]), i};
    gs_sort_keyed(by_gain, gaining);
    const int64_t favoured = gs_min(gaining, draw->favoured);
    for (int64_t i = 0; i < favoured; i++)
        is_favoured[by_gain[i].index] = true;
    gs_rng rng = {.stream = stream};
    int32_t *features = GS_NEW(pool, int32_t, draw->wanted);
    int64_t left = draw->count - favoured, places = draw->wanted - favoured;
    for (int64_t i = 0, taken = 0; taken < draw->wanted; i++)
        if (is_favoured[i] || gs_below(gs_next(&rng), left--) < places) {
            features[taken++] = draw->features[i];
            places -= !is_favoured[i];
        }
    return features;
}

void gs_note_gains(gs_feature_draw *draw, const gs_tree *tree, const float *gains) {
    for (int64_t i = 0; i < draw->count; i++)
        draw->recent_gain[draw->features[i]] *= FADING;
    for (int32_t n = 0; n < tree->count; n++)
        if (tree->nodes[n].feature != GS_LEAF)
            draw->recent_gain[tree->nodes[n].feature] += gains[n];
}
