// Data augmentation of training windows, so that a model learns an appliance and not one house's
// routine.
#pragma once

#include "src/base/random.h"

// The random state for one window. At a strength of 0 nothing is changed.
typedef struct {
    gs_rng rng;
    double strength;
    double activation_seconds; // of the appliance
} gs_augmenter;

// Factors by which to speed up time: in the window itself, and in the second window whose load may
// be added to it.
float gs_draw_own_speed(gs_augmenter *augmenter);
float gs_draw_other_speed(gs_augmenter *augmenter);

// `own` and `other` are [mains, appliance][length]. Scales the appliance's power in `own`. To its
// mains it may add the load of `other` without that window's appliance, and a synthetic heater.
void gs_augment(gs_augmenter *augmenter, const float *own, const float *other, int64_t length,
                float *mains, float *appliance);
