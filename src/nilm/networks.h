// The networks that estimate appliances' power from a window of mains.
#pragma once

#include "src/nilm/coding.h"
#include "src/nn/network.h"

// A pooled context needs a window of a multiple of this many steps.
enum { GS_POOLED_STEPS = 8 };

// The layers that belong to one appliance.
typedef struct {
    gs_layer *power;                  // the estimate, for each step or for the midpoints
    gs_layer *logits;                 // of the gate; null without one
    gs_layer *true_power, *true_gate; // inputs, for training
} gs_nilm_head;

typedef struct {
    gs_network *network;
    gs_layer *mains;     // the input
    gs_layer *attention; // may be null
    gs_layer *last;      // of those that estimate; the losses follow it
    int appliances;      // only ARNN serves more than one
    gs_nilm_head heads[GS_MOST_APPLIANCES];
} gs_nilm_network;

// Each adds its layers to `mains`, and sets each head's `power` and whatever else it has.
typedef void gs_architecture(gs_nilm_network *net, const gs_nilm_options *options);
gs_architecture gs_arnn, gs_seq2point, gs_seq2seq, gs_denoising_autoencoder, gs_lstm_to_point;

// With its losses, but without weights yet.
gs_nilm_network gs_nilm_network_create(gs_pool *pool, gs_architecture *architecture,
                                       const gs_nilm_options *options, const gs_coding *coding,
                                       int64_t microbatch_rows);
