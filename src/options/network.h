// Options of neural networks.
#pragma once

#include "options/option.h"

typedef struct {
    int64_t epochs, batch;
} gs_network_options;

extern const gs_option gs_network_option_table[];
