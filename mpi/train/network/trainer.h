// Trains any network data-parallel, with early stopping, and the same bits on any number of ranks.
#pragma once

#include "mpi/job/job.h"
#include "src/base/state.h"
#include "src/nn/optimiser.h"

// Where the rows come from. Which rows make up a micro-batch, and which micro-batches a step, must
// depend only on the data and the seed. Any rank may take any micro-batch.
typedef struct {
    void *self;
    // Not collective. Loads this rank's micro-batch number `index` of a step: the input layers, and
    // the network's count of rows and their keys. Returns false if this rank has no more. The same
    // micro-batch may be asked for again.
    bool (*load)(void *self, int64_t step, int64_t index, gs_network *network);
    // Collective; may be null. Called once before a step's micro-batches are loaded.
    void (*prepare)(void *self, int64_t step);
} gs_loader;

typedef struct {
    const char *title;
    uint64_t seed;
    gs_optimiser optimiser;
    int64_t epochs, epoch_steps; // the loss is recorded, and validated, after each epoch
    int64_t patience;            // epochs without a better validation loss before it stops
    gs_loader train;
    gs_loader validation; // all in step 0; it may have no rows, or a null `load`
    // An epoch's result is a running mean of the weights at the ends of epochs, which is less noisy
    // than the last of them. This is the share of the mean that carries over; 0 for no mean.
    double averaging;
} gs_network_plan;

// Collective. Starts from the network's weights, or from what an interrupted or finished call left
// in `group`. On success the network has the result of its best epoch, or without validation its
// last, and the group gains "weights" (src/nn/weights.h) and "curve" (mpi/train/stage.h).
gs_status gs_train_network(gs_job *job, gs_network *network, const gs_network_plan *plan,
                           gs_state *group);
