// One optimiser step over all ranks. Every function is collective.
#pragma once

#include "mpi/comm/slices.h"
#include "mpi/train/network/trainer.h"

typedef struct {
    gs_comm *comm;
    gs_network *network;
    const gs_network_plan *plan;
    gs_slices slices; // each rank updates, and keeps the moments of, only its slice
    float *moments[2];
    struct gs_tally *tally;
    int64_t *squares;
} gs_stepper;

typedef struct {
    double sum;
    int64_t rows;
} gs_batch_loss;

gs_stepper gs_stepper_create(gs_pool *pool, gs_comm *comm, gs_network *network,
                             const gs_network_plan *plan);
// Returns the batch's loss before the update; NaN if it or its gradient is not finite.
gs_batch_loss gs_stepper_train(gs_stepper *stepper, int64_t step);
gs_batch_loss gs_stepper_validate(gs_stepper *stepper);
// Gives every rank all the moments.
void gs_stepper_gather_moments(gs_stepper *stepper);
