// Layers for sequences, which have a height of 1. They are added like those of nn/layers.h.
#pragma once

#include "nn/network.h"

// The same as gs_convolution with GS_SAME, but for rounding; about twice as fast for widths 4 to 6.
gs_layer *gs_sequence_convolution(const char *name, gs_layer *input, int64_t filters, int64_t width,
                                  gs_activation activation);

// An LSTM that reads the steps first to last, and another that reads them last to first. Each step
// of the output holds the state of the first, then that of the second.
// The weights of each are [input channels, then units][gates: input, forget, output, candidate].
gs_layer *gs_bidirectional_lstm(const char *name, gs_layer *input, int64_t units);

// The mean of the steps of `values`, weighted by the softmax over steps of v . key, with v learned.
gs_layer *gs_attention(const char *name, gs_layer *values, gs_layer *keys);
// Those weights in the last forward pass, [rows][steps].
const float *gs_attention_weights(const gs_layer *layer);

// The sum of two layers of one size, in the shape of the first.
gs_layer *gs_add(gs_layer *left, gs_layer *right);

// A loss: the sum of absolute differences.
gs_layer *gs_absolute_error(gs_layer *prediction, gs_layer *target, float weight);
