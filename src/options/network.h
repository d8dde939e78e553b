// Options of neural networks, and the scaling of their inputs.
#pragma once

#include "options/option.h"

typedef struct {
    int scaling; // a gs_scaling
    int64_t epochs, batch;
} gs_network_options;

extern const gs_option gs_network_option_table[];
