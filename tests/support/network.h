// Checks that any network can be put through.
#pragma once

#include "src/nn/network.h"

// Gives a finished network a full microbatch and weights: tensor i is wave i, input i is wave 100 +
// i, and inputs after the first are raised to [0, 1], as targets. See
// peers/make_network_results.py.
void fill_with_waves(gs_network *network);

// Sums the microbatch's gradient as a training step does, and returns the mean loss.
double take_gradient(gs_network *network);
// Compares the gradient of a sample of each tensor with finite differences.
void check_finite_differences(gs_network *network);

// These compare, to 1e-4, with the line NAME of a file under tests/.
void check_stored(const char *file, const char *name, const float *values, int64_t count);
void check_stored_gradient(const char *file, const char *name, const gs_network *network);
void check_stored_weights(const char *file, const char *name, const gs_network *network);
