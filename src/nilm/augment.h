// Varies training windows, so that a model learns an appliance rather than one house's habits.
#pragma once

#include "src/base/random.h"

// The draws for one window. At a strength of 0 they change nothing.
typedef struct {
    gs_rng rng;
    double strength;
    double activation_seconds; // of the appliance
} gs_augmenter;

// How much faster to read the window itself, and the window whose other load is added to it.
float gs_draw_own_pace(gs_augmenter *augmenter);
float gs_draw_other_pace(gs_augmenter *augmenter);

// `own` and `other` are [mains, appliance][length]. Scales the appliance of the first, and may add
// the second's other load and a made-up heater to its mains.
void gs_augment(gs_augmenter *augmenter, const float *own, const float *other, int64_t length,
                float *mains, float *appliance);
