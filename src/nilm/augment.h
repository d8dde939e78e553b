// Data augmentation of training windows, so that a model learns an appliance and not one house's
// routine.
#pragma once

#include "src/base/random.h"
#include "src/nilm/coding.h"

// The random state for one window. At a strength of 0 nothing is changed.
typedef struct {
    gs_rng rng;
    double strength;
    const gs_coding *coding;
    int focus; // the appliance that the window was drawn for
} gs_augmenter;

// Factors by which to speed up time: in the window itself, and in the second window whose load may
// be added to it.
float gs_draw_own_speed(gs_augmenter *augmenter);
float gs_draw_other_speed(gs_augmenter *augmenter);

// Both windows are [signals][length], with NaN for an appliance without readings. Varies the
// appliances' power, and mixes the two: `own` gets the load of `other`, or a short run moves to
// the house of `other`. It may also add a synthetic heater. The result is in `own`, and `other` is
// spent.
void gs_augment(gs_augmenter *augmenter, float *own, float *other);
