// One data-parallel optimiser step. Every function is collective.
//
// Each rank runs its micro-batches and sums their gradients in fixed point (src/nn/sums.h). The
// ranks then add up the loss and the bounds on those sums. If a sum may have overflowed, the batch
// is run again at a coarser scale. Otherwise the gradient is reduce-scattered, each rank updates
// its slice of the weights, and the slices are gathered.
#pragma once

#include "mpi/comm/slices.h"
#include "mpi/train/network/trainer.h"

typedef struct {
    gs_comm *comm;
    gs_network *network;
    const gs_network_plan *plan;
    gs_slices slices; // each rank updates, and keeps the moments of, only its slice
    float *moments[2];
    struct gs_batch_totals *totals;
    int64_t *squares;
} gs_parallel_optimiser;

typedef struct {
    double sum;
    int64_t rows;
} gs_batch_loss;

gs_parallel_optimiser gs_parallel_optimiser_create(gs_pool *pool, gs_comm *comm,
                                                   gs_network *network,
                                                   const gs_network_plan *plan);
// Returns the batch's loss before the update; NaN if it or its gradient is not finite.
gs_batch_loss gs_train_batch(gs_parallel_optimiser *parallel, int64_t step);
gs_batch_loss gs_validation_loss(gs_parallel_optimiser *parallel);
// Gives every rank all the moments.
void gs_gather_moments(gs_parallel_optimiser *parallel);
