// A network that reads the rows of a table, and scales each as it loads it.
#pragma once

#include "mpi/train/stage.h"
#include "src/features/scaler.h"
#include "src/nn/network.h"

typedef struct {
    gs_network *network;
    gs_scaler scaler;
    gs_layer *input;  // the scaled values; or with two channels, each beside a 1 if it was missing
    gs_layer *target; // null without a head
    gs_layer *result; // what its mapper gives
    float *scaled;    // one row
} gs_row_network;

// With `masked`, the input has that shape, and steps past the row's end count as missing.
gs_row_network *gs_row_network_create(gs_pool *pool, const gs_scaler *scaler,
                                      const gs_shape *masked);
// Ends the network in a linear layer, "head", on `features`. Its loss is left to gs_fit_head.
gs_layer *gs_row_network_add_head(gs_row_network *self, gs_layer *features);

// Puts a row of `width` values, gap bits included, at the end of the micro-batch.
void gs_row_network_load(gs_row_network *self, const float *row, int64_t width, uint64_t key,
                         float target);

// Loads the model's weights, and maps rows to `result`. Its columns are PREFIX_1, PREFIX_2 and so
// on, or with a null prefix, the score.
gs_status gs_row_network_open(gs_row_network *self, const gs_state *model, const char *prefix,
                              gs_mapper *mapper, gs_error *error);

// Widths of layers, as a model records them.
void gs_sizes_save(gs_state *model, const char *name, const gs_sizes *sizes);
gs_status gs_sizes_load(const gs_state *model, const char *name, gs_sizes *sizes, gs_error *error);
