// How a window of mains becomes a learner's inputs, and how its outputs are scaled.
#pragma once

#include "src/options/nilm.h"

typedef struct {
    gs_window_scaling scaling;
    int64_t window;
    float appliance_watts;          // that an output of 1 stands for
    float mains_floor, mains_range; // for GS_MIN_MAX_SCALING
} gs_coding;

// The channels that a network reads. The first is linear in the mains, and other methods read it
// alone.
int64_t gs_network_channels(const gs_coding *coding);

// Fills `inputs[window][channels]`.
void gs_encode_window(const gs_coding *coding, const float *mains, int64_t channels, float *inputs);
