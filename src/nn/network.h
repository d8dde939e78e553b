// A network is a list of layers, each reading earlier ones, over one flat buffer of parameters.
// It works on one micro-batch at a time, and allocates nothing once it has its weights. A
// micro-batch is a fixed group of rows that one rank computes whole; a batch is made of several.
//
//     gs_network *network = gs_network_create(pool, 32);
//     gs_layer *x = gs_input(network, gs_flat(48)), *label = gs_input(network, gs_flat(1));
//     gs_layer *logit = gs_dense("head", gs_dense("hidden", x, 64, GS_RELU), 1, GS_LINEAR);
//     gs_cross_entropy(logit, label, 1);
//     gs_weights_initialise(network, seed);
//
// src/nn/layers.h has the layers and losses, and src/nn/weights.h fills, saves and loads the
// parameters. A new kind of layer is one file: a gs_layer_kind, and a function that calls
// gs_layer_add.
#pragma once

#include "src/base/pool.h"
#include "src/nn/activation.h"
#include "src/nn/product.h"

enum { GS_MOST_LAYER_INPUTS = 3, GS_MOST_LAYER_TENSORS = 8 };

// Of one row, with the channels varying fastest. A sequence has height 1 and its steps as width.
typedef struct {
    int64_t height, width, channels;
} gs_shape;

static inline gs_shape gs_flat(int64_t size) {
    return (gs_shape){1, 1, size};
}

// A matrix of parameters. They start uniform within `centre` +- `spread`.
typedef struct {
    const char *name;
    int64_t rows, columns;
    float centre, spread;
    bool decays; // under weight decay
    // The network sets the rest.
    const char *layer_name;
    int64_t offset; // in the flat buffers
    float *values;
    gs_sums gradient; // of the loss summed over rows
} gs_tensor;

// The rows in the network now. Whoever fills the input layers also sets `rows` and `keys`.
typedef struct {
    int64_t rows;
    uint64_t *keys; // of the rows' random draws
    bool training;
    uint64_t stream; // of this step's random draws
} gs_microbatch;

typedef struct gs_layer gs_layer;
typedef struct gs_network gs_network;

typedef struct {
    // Fills `output`. A row's result must not depend on its place or on the other rows.
    void (*forward)(gs_layer *layer, const gs_microbatch *microbatch);
    // From `gradient`, which it may overwrite, adds to its tensors' gradients and overwrites each
    // `input_gradients[i]` that is not null.
    void (*backward)(gs_layer *layer, const gs_microbatch *microbatch);
} gs_layer_kind;

struct gs_layer {
    const gs_layer_kind *kind;
    const char *name; // unique among the layers that have tensors, which are saved under it
    gs_layer *inputs[GS_MOST_LAYER_INPUTS];
    gs_shape shape;
    gs_activation activation; // the network applies it after `forward`, and before `backward`
    float loss_weight; // if not 0, the layer is a loss: one output a row, with this as its gradient
    void *self;        // the kind's own settings and workspace
    // The network sets the rest.
    gs_network *network;
    int64_t size;             // of one row's output
    float *output, *gradient; // [rows][size]
    float *input_gradients[GS_MOST_LAYER_INPUTS];
    gs_tensor *tensors[GS_MOST_LAYER_TENSORS];
    int tensor_count;
    bool trained;      // it has parameters to train, or reads a layer that is trained
    bool has_gradient; // in this backward pass
    gs_layer *previous, *next;
};

struct gs_network {
    gs_pool *pool;
    gs_simd simd;
    int64_t microbatch_rows; // the most rows in a micro-batch
    gs_microbatch microbatch;
    gs_layer *first, *last;
    gs_tensor **tensors;
    int tensor_count, frozen_tensors; // the frozen ones come first
    int64_t parameters;               // with padding
    float *weights;
    int32_t *gradient;
    float *spare[GS_MOST_LAYER_INPUTS]; // for gradients of layers that have several readers
    // The layer whose mean output over the whole batch a loss needs, if any; see
    // gs_network_add_batch_sums.
    gs_layer *averaged;
    int64_t *batch_sums; // [averaged->size + 1]: sums in units of 1 / GS_BATCH_SUM_UNITS, then
                         // their rows
};

enum { GS_BATCH_SUM_UNITS = 1 << 24 };

gs_network *gs_network_create(gs_pool *pool, int64_t microbatch_rows);
gs_layer *gs_layer_add(gs_network *network, gs_layer description);
gs_tensor *gs_layer_add_tensor(gs_layer *layer, gs_tensor description);
// Adds tensors 0 and 1: "weights" [inputs][outputs] and "bias" [1][outputs].
void gs_layer_add_weights_and_bias(gs_layer *layer, int64_t inputs, int64_t outputs);
// The layers added so far keep their weights.
void gs_network_freeze(gs_network *network);

// Runs the layers up to `last` on the micro-batch.
void gs_network_forward(gs_network *network, const gs_layer *last);
// Runs all layers, and returns the weighted losses summed over the micro-batch's rows.
double gs_network_loss(gs_network *network);
// After gs_network_loss, adds its gradient to the tensors' sums.
void gs_network_backward(gs_network *network);
// Adds the micro-batch's outputs of the `averaged` layer to the sums. The sums must cover the whole
// batch, on all ranks, before a training pass begins.
void gs_network_add_batch_sums(gs_network *network);

void gs_gradient_clear(gs_network *network);
// Whether every tensor's sums are free of overflow. If not, rescale and sum the batch again.
bool gs_gradient_fits(const gs_network *network);
// Adapts each tensor's fixed-point scale to its last sums, which are then no longer valid. Returns
// false if the gradient was not finite.
bool gs_gradient_rescale(gs_network *network);
