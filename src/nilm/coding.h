// How a window of mains becomes a learner's inputs, and how its outputs are scaled.
#pragma once

#include "src/nilm/appliances.h"
#include "src/options/nilm.h"

// An appliance that a model estimates. Only training knows its gate and its activations.
typedef struct {
    float unit_watts; // that an output of 1 stands for
    float on_watts, gate_watts;
    double activation_seconds, activation_steps; // the usual length of one
} gs_target;

typedef struct {
    gs_window_scaling scaling;
    int64_t window;
    float appliance_watts;          // the largest unit of a target, for GS_RELATIVE_SCALING
    float mains_floor, mains_range; // for GS_MIN_MAX_SCALING
    int appliances;
    gs_target targets[GS_MOST_APPLIANCES];
} gs_coding;

// A dishwasher runs a programme. An appliance with shorter activations, such as a kettle, is a
// heater and nothing else.
static inline bool gs_has_programme(const gs_target *target) {
    return target->activation_seconds >= 900;
}

static inline bool gs_any_has_programme(const gs_coding *coding) {
    for (int a = 0; a < coding->appliances; a++)
        if (gs_has_programme(&coding->targets[a]))
            return true;
    return false;
}

// A method's outputs are for the steps in the middle of its window, from this place on.
static inline int64_t gs_first_output(const gs_coding *coding, int64_t outputs) {
    return coding->window / 2 - outputs / 2;
}

// The channels that a network reads. The first is linear in the mains, and other methods read it
// alone.
int64_t gs_network_channels(const gs_coding *coding);

// Fills `inputs[window][channels]`.
void gs_encode_window(const gs_coding *coding, const float *mains, int64_t channels, float *inputs);
