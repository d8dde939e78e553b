// Gives a finished network its parameters, and saves them as GROUP/LAYER/TENSOR.
#pragma once

#include "src/base/state.h"
#include "src/nn/network.h"

// Random weights, which depend only on the seed and on the names of the layer and the tensor.
void gs_weights_initialise(gs_network *network, uint64_t seed);
// After initialising, copies any tensor with the same name and shape from `saved`, which may be
// null.
void gs_weights_inherit(gs_network *network, const gs_state *saved);

void gs_weights_save(const gs_network *network, gs_state *group);
// Refuses a group that is null, lacks a tensor, or has a wrong shape or a value that is not finite.
gs_status gs_weights_load(gs_network *network, const gs_state *group, gs_error *error);
