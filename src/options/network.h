// Options of neural networks, and the scaling of their inputs.
#pragma once

#include "src/options/option.h"

enum { GS_MOST_UNITS = 4096, GS_MOST_KERNEL = 15 };

typedef struct {
    int scaling;   // a gs_scaling
    int optimiser; // a gs_optimiser_kind
    int64_t epochs, batch, patience;
    double rate, momentum, weight_decay, clip, dropout;
    gs_sizes hidden, filters, encoder;
    int64_t kernel, dense;
    int64_t pretrain_epochs;
    double pretrain_rate, sparsity, sparsity_weight;
    int fine_tune;
} gs_network_options;

extern const gs_option gs_network_option_table[];
