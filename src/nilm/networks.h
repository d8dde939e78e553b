// The networks that estimate an appliance's power from a window of mains.
#pragma once

#include "src/nilm/coding.h"
#include "src/nn/network.h"

typedef struct {
    gs_network *network;
    gs_layer *mains;     // the input
    gs_layer *power;     // the estimate, for each step or for the midpoint; the losses follow it
    gs_layer *logits;    // of the gate; null without one
    gs_layer *attention; // may be null
    gs_layer *true_power, *true_gate; // inputs, for training
} gs_nilm_network;

// Each adds its layers to `mains`, and sets `power` and whatever else it has.
typedef void gs_architecture(gs_nilm_network *net, const gs_nilm_options *options);
gs_architecture gs_arnn, gs_seq2point, gs_seq2seq, gs_denoising_autoencoder, gs_lstm_to_point;

// With its losses, but without weights yet.
gs_nilm_network gs_nilm_network_create(gs_pool *pool, gs_architecture *architecture,
                                       const gs_nilm_options *options, const gs_coding *coding,
                                       int64_t microbatch_rows);
