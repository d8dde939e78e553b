// Each function adds a layer to its input's network, and returns it. Names must outlive the
// network. A layer's output is [rows][height][width][channels].
#pragma once

#include "src/nn/network.h"

// Its `output` is filled by whoever loads a micro-batch. Targets of losses are inputs too.
static inline gs_layer *gs_input(gs_network *network, gs_shape shape) {
    return gs_layer_add(network, (gs_layer){.shape = shape});
}

// Reads the whole of a row. The result is flat; set its `shape` to read it as a sequence.
gs_layer *gs_dense(const char *name, gs_layer *input, int64_t units, gs_activation activation);

// GS_SAME pads with zeros, the odd one at the end. With GS_VALID the kernel must fit the input.
// GS_SAME_TO_POOL is GS_SAME without an odd last line or column, which gs_max_pool would drop.
typedef enum { GS_SAME, GS_VALID, GS_SAME_TO_POOL } gs_padding;

// The kernel's channels are its filters. Its weights are [height][width][input channels][filters].
// A kernel of 1 x 1 is a dense layer applied to each step.
gs_layer *gs_convolution(const char *name, gs_layer *input, gs_shape kernel, gs_padding padding,
                         gs_activation activation);
// Halves the width, and the height unless that is 1, rounding down. A monotonic activation gives
// the same result here as before the pooling, for less work.
gs_layer *gs_max_pool(gs_layer *input, gs_activation activation);

// While training, zeroes a keyed share of the values and scales up the rest.
gs_layer *gs_dropout(const char *name, gs_layer *input, float share);
// The input times the sigmoid of `logits`, value by value.
gs_layer *gs_gate(gs_layer *input, gs_layer *logits);
// The sum of two layers of one size, in the shape of the first.
gs_layer *gs_add(gs_layer *left, gs_layer *right);

// Layers for sequences, which have a height of 1.

// Equals gs_convolution with GS_SAME up to rounding, and is about twice as fast for widths 4 to 6.
gs_layer *gs_sequence_convolution(const char *name, gs_layer *input, int64_t filters, int64_t width,
                                  gs_activation activation);
// One linear output for each step, with the same weights for all steps.
gs_layer *gs_step_score(const char *name, gs_layer *input);
// An LSTM that reads the steps first to last, and another that reads them last to first. Each step
// of the output holds the state of the first, then that of the second.
// The weights of each are [input channels, then units][gates: input, forget, output, candidate].
gs_layer *gs_bidirectional_lstm(const char *name, gs_layer *input, int64_t units);
// The mean of the steps of `values`, weighted by the softmax over steps of v . key, with v learned.
gs_layer *gs_attention(const char *name, gs_layer *values, gs_layer *keys);
// Those weights in the last forward pass, [rows][steps].
const float *gs_attention_weights(const gs_layer *layer);

// Losses. Training lowers their weighted sum, averaged over the batch's rows. A target has the
// size of its prediction, and is an input or a frozen layer. Where it is NaN, nothing is learned.

// Half the sum of squared differences.
gs_layer *gs_squared_error(gs_layer *prediction, gs_layer *target, float weight);
// The sum of absolute differences.
gs_layer *gs_absolute_error(gs_layer *prediction, gs_layer *target, float weight);
// The sum of the binary cross-entropies. A logit is the difference of a two-class softmax's inputs.
gs_layer *gs_cross_entropy(gs_layer *logits, gs_layer *target, float weight);
// The sum over sigmoid units of KL(wanted || the unit's mean over the whole batch). It is 0 outside
// training, and a network has at most one.
gs_layer *gs_sparsity(gs_layer *units, float wanted, float weight);
